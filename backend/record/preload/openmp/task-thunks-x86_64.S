// Each thunk calls sonde_run_task with its own number, and is 16 bytes long.
#include "task-thunks.h"

  .text
  .p2align 4
  .globl sonde_task_thunks
  .hidden sonde_task_thunks
sonde_task_thunks:
  .cfi_startproc
  .set number, 0
.rept SONDE_N_TASK_THUNKS
  mov $number, %esi
  jmp sonde_run_task
  .p2align 4
  .set number, number + 1
.endr
  .cfi_endproc
  .section .note.GNU-stack, "", @progbits
