// What -pg calls, as an ordinary function of one argument. The C library's must find the return
// address as it was, to write gmon.out.
#define NEXT 16 // In a hook.

// The origin, and no function.
.macro ARGUMENTS
  mov x0, x29
  add x1, sp, 32
  mov x2, xzr
.endm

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
  stp x0, x17, [sp, 16]
  ARGUMENTS
  bl sonde_entry_recall
  ldr x3, [sp, 24]
  ldr x16, [x3, NEXT]
  tbnz w0, 0, 2f
  ARGUMENTS
  bl sonde_count_entry
  mov x16, x0
2:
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
