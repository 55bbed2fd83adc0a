// Signal-safe. A perf event that samples one thread. A mapping keeps it alive and delivers its
// readings, so the program holds no descriptor that it could close or reuse.
//
// A software event signals the thread at each overflow. The hardware's interrupt comes some
// instructions late, when the thread may be in a system call, which a signal would cut short. So
// there the kernel copies the registers and the stack, and the thread's next sample unwinds those.
#pragma once

#include "../events/perf-event.h"
#include "preload.h"

enum { SONDE_COUNTER_COPY_BYTES = (16 << 10) - 512, SONDE_COUNTER_RECORD_BYTES = 16 << 10 };

typedef struct {
  struct perf_event_mmap_page *page; // NULL unless it runs.
  SondeCounter counter;
  SondeCounterReading last;
} SondeRunningCounter;

// Unless `most_overflows` is 0, it stops after that many, and the last signal has the code
// POLL_HUP.
bool sonde_counter_start(SondeRunningCounter *running, const SondeCounter *counter, pid_t tid,
                         uint32_t most_overflows);
void sonde_counter_stop(SondeRunningCounter *running);

static inline bool sonde_counter_copies_stacks(const SondeCounter *counter) {
  return counter->type != PERF_TYPE_SOFTWARE;
}

static inline bool sonde_counter_has_copies(const SondeRunningCounter *running) {
  return running->page && sonde_counter_copies_stacks(&running->counter) &&
         __atomic_load_n(&running->page->data_head, __ATOMIC_RELAXED) != running->page->data_tail;
}

typedef struct {
  uint64_t n_overflows, n_lost;
  uint64_t count; // Scaled up where the event had to share the hardware.
  bool was_full;  // The kernel tells what it has lost only with the next overflow.
} SondeCounterProgress;

typedef void SondeCopyVisit(void *data, SondeStackCopy *copy, uint64_t count);

// What has happened since the last call, up to the latest overflow. For a counter that copies
// stacks, `visit` gets each with its part of the count.
SondeCounterProgress sonde_counter_drain(SondeRunningCounter *running, SondeCopyVisit *visit,
                                         void *data);
