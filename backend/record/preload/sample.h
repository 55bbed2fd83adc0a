// Signal-safe. Takes one sample: weighs the events, unwinds, and sends what is new in the path.
#pragma once

#include "thread.h"

typedef struct {
  SondeThread *thread;
  const void *context; // A ucontext_t.
  int code;            // The signal's. SI_QUEUE is from sonde_sample_collect.
} SondeInterruption;

SondeRegisters sonde_interruption_get_registers(const SondeInterruption *interruption);

// `interruption` is a SondeInterruption. All signals are blocked.
void sonde_sample_take(void *interruption);

// Takes now what would otherwise wait for the calling thread's next sample: its counters' copies of
// the stack, and its time in the kernel. Call it before the thread or its program ends. Keeps
// errno.
void sonde_sample_collect(void);

// Call before the thread's regions or team change, so that those copies go under the old ones.
static inline void sonde_sample_collect_copies(const SondeThread *thread) {
  for (uint32_t i = 0; i < sonde_process.settings.n_counters; i++)
    if (sonde_counter_has_copies(&thread->counters[i])) {
      sonde_sample_collect();
      return;
    }
}

// As the process ends: the samples that this thread has been skipping go to its last call path.
void sonde_sample_end_rest(void);
