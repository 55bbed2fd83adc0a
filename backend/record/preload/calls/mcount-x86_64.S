// What -pg calls. The caller's arguments are still in their registers, and the C library's function
// must find the stack as it was, to write gmon.out.
#include <cet.h>

#define VECTOR_STATE 0x46 // SSE, AVX, and the upper halves of ZMM0 to ZMM15.
#define HEADER 512
#define INTEGERS 1664 // The end of that state.
#define HOOK INTEGERS + 64
#define NEXT 16 // In a hook.

.macro ENTRY name, hook
  .globl \name
  .type \name, @function
\name:
  .cfi_startproc
  _CET_ENDBR
  cmpq $0, \hook(%rip)
  je 1f
  jmp *\hook(%rip)
1:
  lea \hook(%rip), %r11
  jmp count
  .cfi_endproc
  .size \name, . - \name
.endm

.macro EACH_INTEGER saves
  .set at, INTEGERS
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
  .if \saves
  mov %\register, at(%rsp)
  .else
  mov at(%rsp), %\register
  .endif
  .set at, at + 8
  .endr
.endm

// The origin, and no function.
.macro ARGUMENTS
  mov %rbp, %rdi
  lea 16(%rbp), %rsi
  xor %edx, %edx
.endm

  .text
  ENTRY mcount, sonde_mcount_hook
  ENTRY _mcount, sonde_mcount_hook
  ENTRY __fentry__, sonde_fentry_hook

// Sets `has_xsave` to 1 or -1.
ask_processor:
  .cfi_startproc
  mov %rbx, %rsi
  .cfi_register %rbx, %rsi
  mov $1, %eax
  cpuid
  mov %rsi, %rbx
  .cfi_restore %rbx
  shr $26, %ecx // Bit 27 says that the system has turned it on.
  and $2, %ecx
  dec %ecx
  mov %ecx, has_xsave(%rip)
  ret
  .cfi_endproc

count:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $HOOK + 8, %rsp
  and $-64, %rsp
  EACH_INTEGER 1
  mov %r11, HOOK(%rsp)
  ARGUMENTS
  call sonde_entry_recall
  mov HOOK(%rsp), %r11
  mov NEXT(%r11), %r11
  test %al, %al
  jnz 5f
  cmpl $0, has_xsave(%rip)
  jne 1f
  call ask_processor
1:
  cmpl $0, has_xsave(%rip)
  jl 2f
  xor %edx, %edx
  .irp word, 0, 1, 2, 3, 4, 5, 6, 7
  mov %rdx, HEADER + 8 * \word(%rsp)
  .endr
  mov $VECTOR_STATE, %eax
  xsave (%rsp)
  jmp 3f
2:
  fxsave (%rsp)
3:
  ARGUMENTS
  mov HOOK(%rsp), %rcx
  call sonde_count_entry
  mov %rax, %r11
  cmpl $0, has_xsave(%rip)
  jl 4f
  xor %edx, %edx
  mov $VECTOR_STATE, %eax
  xrstor (%rsp)
  jmp 5f
4:
  fxrstor (%rsp)
5:
  EACH_INTEGER 0
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
  jmp *%r11
  .cfi_endproc

  .lcomm has_xsave, 4
  .section .note.GNU-stack, "", @progbits
