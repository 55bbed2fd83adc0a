// Signal-safe. The `cpu` event.
//
// A perf event samples user time, from a random phase and with a period that no program can know.
// It may not signal in the kernel, so the periods that end there are paid for by the next of the
// scheduler's ticks to find the thread there. Those come by a timer on the thread's CPU clock,
// which is the only clock where there are no perf events.
//
// Where only SONDE_TICKS_USER may signal, the timer is on the clock of user time. That moves only
// at a tick that interrupts user code, so the signal is taken before another system call can begin.
#pragma once

#include "counter.h"

typedef struct {
  int64_t time_ns, run_ns, ticks_ns, n_blockings;
} SondeCpuReading;

// All zero is stopped.
typedef struct {
  pid_t tid;
  int timer;
  bool has_timer;
  SondeRunningCounter clock;
  int64_t n_overflows_left; // Before it stops.
  bool is_in_phase;         // Otherwise the clock runs once, as far as the end of the period.
  int64_t period_ns;        // Of the samples.
  int64_t start_ns;         // On the thread's clock.
  int64_t billed_ns;        // The reading of that clock up to which samples have paid.
  int64_t weighed_ns;
  // The ticks that had found the thread in user code and in the kernel, at the last reading.
  int64_t user_ns, kernel_ns;
  SondeCpuReading reviewed; // When they were last compared with the clock.
  bool was_locked, prefers_ticks;
} SondeCpuTime;

void sonde_cpu_time_start(SondeCpuTime *cpu, pid_t tid);

// A timer that signals once, at the calling thread's next tick, or -1. Touches hardly any memory.
int sonde_cpu_time_ask_for_tick(pid_t tid);

// That tick has come, and the clock has only just started. Returns the weight of its sample.
uint64_t sonde_cpu_time_weigh_first_tick(SondeCpuTime *cpu);

// From any thread, while that one takes no sample.
void sonde_cpu_time_stop(SondeCpuTime *cpu);

// As the thread ends: the time that its last sample should get on top of its own.
uint64_t sonde_cpu_time_settle(SondeCpuTime *cpu);

// The whole periods that no sample has taken. They count as taken.
uint64_t sonde_cpu_time_take_rest(SondeCpuTime *cpu);

typedef struct {
  uint64_t here_ns;
  uint64_t kernel_ns; // Spent in the kernel since the last sample, from places unknown.
} SondeCpuWeight;

// The weight of a sample taken now, when the thread's clock reads `now_ns`. It may be 0. `code` is
// the signal's. SI_QUEUE is a moment that the thread has chosen, which is no sample of where its
// time goes. POLL_HUP tells that the clock has stopped, and so is not to be left out.
SondeCpuWeight sonde_cpu_time_weigh(SondeCpuTime *cpu, int code, int64_t now_ns);
