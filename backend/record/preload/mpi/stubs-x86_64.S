// The entry of each MPI function: it goes straight on where bypass.h says so, or else to the wrapper.
#include "bypass-layout.h"

.macro STUB name
  .p2align 6
  .globl sonde_stub_\name
  .type sonde_stub_\name, @function
  .symver sonde_stub_\name, \name@SONDE_UNSEEN, remove
sonde_stub_\name:
  .cfi_startproc
  mov sonde_mpi_bypass_table@gottpoff(%rip), %rax
  mov %fs:(%rax), %rax
  imul $(SONDE_BYPASS_SALT), %rsp, %r10
  lea sonde_wrap_\name(%rip), %r11
  add (%rsp), %r10
  add %r11, %r10
  imul (%rax), %r10
  mov %r10, %r11
  shr $(64 - SONDE_BYPASS_INDEX_BITS), %r11
  shl $(SONDE_BYPASS_ENTRY_BITS), %r11
  cmp SONDE_BYPASS_KEY(%rax, %r11), %r10
  jne sonde_wrap_\name
  mov SONDE_BYPASS_N_PASSED(%rax, %r11), %r10d
  cmp SONDE_BYPASS_LIMIT(%rax, %r11), %r10d
  jae sonde_wrap_\name
  incl SONDE_BYPASS_N_PASSED(%rax, %r11)
  jmp *SONDE_BYPASS_FUNCTION(%rax, %r11)
  .cfi_endproc
  .size sonde_stub_\name, . - sonde_stub_\name
.endm

// The loader binds a call to a symbol of this version, but dlsym does not find it. So a program
// that asks whether it has an MPI gets the true answer.
#define FUNCTION(name, ...) STUB MPI_##name; STUB PMPI_##name;
#define LARGE(name, ...) FUNCTION(name) FUNCTION(name##_c)
  .text
#include "functions.h"
  .section .note.GNU-stack, "", @progbits
