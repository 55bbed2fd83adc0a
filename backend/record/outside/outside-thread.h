// The CPU time of one thread that has no preload. The scheduler's clock says how much there has
// been. The kernel's copies of the stack say where, and failing those, stops do.
#pragma once

#include "../supervisor/kernel-time.h"
#include "../supervisor/measured-thread.h"
#include "stack-ring.h"

typedef struct SondeOutsideThread SondeOutsideThread;

// What measuring one process from outside has cost, lost and seen, over all its programs.
typedef struct {
  SondeRingLosses losses;
  guint64 overhead_ns, real_cpu_ns;
  guint64 kernel_ns;     // Time in the kernel that got no call path.
  guint64 polled_cpu_ns; // The process's clock at the last poll, or 0.
} SondeOutsideCounts;

typedef enum {
  SONDE_THREAD_IS_NEW,   // It began during the recording, and all its time counts.
  SONDE_THREAD_IS_STRAY, // The same, but a search has found it, and it may only be waiting.
  SONDE_THREAD_IS_OLDER, // It began before the recording.
} SondeThreadAge;

// Adds the thread to `threads`, a table of SondeMeasuredThread by tid, unless it is there from
// before an exec. NULL for one that has ended, or has not yet run.
SondeOutsideThread *sonde_outside_thread_new(SondeMeasuredImage *image, GHashTable *threads,
                                             pid_t tid, SondeThreadAge age,
                                             SondeOutsideCounts *counts);

// Charges what is left. Returns all the CPU time that it has charged, less the start-up.
guint64 sonde_outside_thread_free(SondeOutsideThread *thread);

typedef enum {
  SONDE_THREAD_HAS_ENDED,
  SONDE_THREAD_WAS_IDLE,
  SONDE_THREAD_HAS_RUN
} SondeThreadNews;

// Takes the samples that are ready, or asks for a stop. `interval_ns` is the time between two
// polls.
SondeThreadNews sonde_outside_thread_poll(SondeOutsideThread *thread, guint64 interval_ns);

// Whether it is sampled by stops, of which each poll makes at most one.
gboolean sonde_outside_thread_needs_stops(const SondeOutsideThread *thread);
