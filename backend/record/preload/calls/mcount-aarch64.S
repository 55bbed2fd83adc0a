// What -pg calls, as an ordinary function of one argument. The C library's must find the return
// address as it was, to write gmon.out.
  .text
  .globl _mcount
  .type _mcount, %function
_mcount:
  .cfi_startproc
  hint #34 // bti c
  adrp x17, sonde_mcount_hook
  add x17, x17, :lo12:sonde_mcount_hook
  ldr x16, [x17]
  cbnz x16, 1f
  stp x29, x30, [sp, -32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  mov x29, sp
  str x0, [sp, 16]
  mov x0, x17
  mov x1, x29
  add x2, sp, 32
  mov x3, xzr
  bl sonde_count_entry
  mov x16, x0
  ldr x0, [sp, 16]
  ldp x29, x30, [sp], 32
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
1:
  br x16
  .cfi_endproc
  .size _mcount, . - _mcount

  .section .note.GNU-stack, "", %progbits
