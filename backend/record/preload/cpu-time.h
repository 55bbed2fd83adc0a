// Signal-safe. The `cpu` event: a timer on the thread's CPU clock, which rides on the scheduler's
// tick, and for higher rates a perf event beside it.
//
// Where only SONDE_TICKS_USER may signal, the timer is on the clock of user time. That moves only
// at a tick that interrupts user code, so the signal is taken before another system call can begin.
#pragma once

#include "counter.h"

typedef struct {
  int timer; // Or -1.
  SondeRunningCounter fast_clock;
  uint64_t weighed_ns; // All its samples together.
  uint64_t start_ns;   // On the thread's clock.
  uint64_t billed_ns;  // The reading of that clock up to which samples have paid.
  uint64_t user_ns,
      kernel_ns; // The ticks that had found the thread in either, at the last reading.
} SondeCpuTime;

void sonde_cpu_time_start(SondeCpuTime *cpu, pid_t tid);

// Returns the time that the thread's last sample should get on top of its own.
uint64_t sonde_cpu_time_stop(SondeCpuTime *cpu);

typedef struct {
  uint64_t here_ns;
  uint64_t kernel_ns; // Spent in the kernel since the last sample, from places unknown.
} SondeCpuWeight;

// The weight of a sample taken now, when the thread's clock reads `now_ns`. It may be 0.
SondeCpuWeight sonde_cpu_time_weigh(SondeCpuTime *cpu, bool by_timer, uint64_t now_ns);

// The same at a moment that the thread has chosen, which is no sample of where its time goes.
SondeCpuWeight sonde_cpu_time_weigh_kernel(SondeCpuTime *cpu, uint64_t now_ns);
