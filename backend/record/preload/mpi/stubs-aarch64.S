// As stubs-x86_64.S.
#include "bypass-layout.h"

.macro STUB name
  .p2align 4
  .globl sonde_stub_\name
  .type sonde_stub_\name, %function
  .symver sonde_stub_\name, \name@SONDE_UNSEEN, remove
sonde_stub_\name:
  .cfi_startproc
  hint #34 // bti c
  adrp x9, :gottprel:sonde_mpi_bypass_table
  ldr x9, [x9, :gottprel_lo12:sonde_mpi_bypass_table]
  mrs x10, tpidr_el0
  ldr x9, [x10, x9]
  mov x10, sp
  mov x11, SONDE_BYPASS_SALT & 0xffff
  movk x11, SONDE_BYPASS_SALT >> 16, lsl 16
  madd x10, x10, x11, x30
  adr x11, sonde_wrap_\name
  add x10, x10, x11
  ldr x11, [x9]
  mul x10, x10, x11
  lsr x11, x10, 64 - SONDE_BYPASS_INDEX_BITS
  add x9, x9, x11, lsl SONDE_BYPASS_ENTRY_BITS
  ldr x11, [x9, SONDE_BYPASS_KEY]
  ldp w12, w13, [x9, SONDE_BYPASS_N_PASSED]
  cmp x10, x11
  ccmp w12, w13, 2, eq
  b.hs sonde_wrap_\name
  add w12, w12, 1
  str w12, [x9, SONDE_BYPASS_N_PASSED]
  ldr x16, [x9, SONDE_BYPASS_FUNCTION]
  br x16
  .cfi_endproc
  .size sonde_stub_\name, . - sonde_stub_\name
.endm

// The loader binds a call to a symbol of this version, but dlsym does not find it. So a program
// that asks whether it has an MPI gets the true answer.
#define FUNCTION(name, ...) STUB MPI_##name; STUB PMPI_##name;
#define LARGE(name, ...) FUNCTION(name) FUNCTION(name##_c)
  .text
#include "functions.h"
  .section .note.GNU-stack, "", %progbits
