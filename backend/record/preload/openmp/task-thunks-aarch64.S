// As task-thunks-x86_64.S.
#include "task-thunks.h"

  .text
  .p2align 4
  .globl sonde_task_thunks
  .hidden sonde_task_thunks
sonde_task_thunks:
  .cfi_startproc
  .set number, 0
.rept SONDE_N_TASK_THUNKS
  hint #34 // bti c
  mov w1, number
  b sonde_run_task
  .p2align 4
  .set number, number + 1
.endr
  .cfi_endproc
  .section .note.GNU-stack, "", %progbits
