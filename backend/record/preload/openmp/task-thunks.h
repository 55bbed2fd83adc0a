// GCC's runtime runs tasks while a thread waits, and owns the layout of their data. So a task's
// body is swapped for a thunk that stands for it alone, and marks the thread as working.
#pragma once

#define SONDE_N_TASK_THUNKS 8192

#ifndef __ASSEMBLER__
typedef void SondeBody(void *data);

// When the thunks have run out, it gives `body` itself.
SondeBody *sonde_task_thunk_get(SondeBody *body);

// Runs the body of a task or a region as work.
void sonde_run_body(SondeBody *body, void *data);

// For the thunks.
void sonde_run_task(void *data, unsigned number);
#endif
