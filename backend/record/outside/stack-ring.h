// Has the kernel sample one thread of another process: its registers, and a copy of the top of its
// stack. The thread gets no signal and never stops, and nothing of this outlasts the supervisor.
#pragma once

#include "../events/perf-event.h"

#include <glib.h>
#include <sys/types.h>

typedef struct SondeStackRing SondeStackRing;

typedef struct {
  SondeStackCopy copy; // Valid until the next sample is taken.
  guint event;
  guint64 time_ns;
  guint64 count; // Since the event's last sample. For CPU time, nanoseconds.
  gboolean follows_loss;
} SondeRingSample;

typedef struct {
  guint64 lost_samples, failed_counters, multiplexed_samples;
} SondeRingLosses;

// Samples CPU time and the counters, until the thread ends or calls exec. NULL, with errno set,
// where perf events are not allowed or locked memory has run out. Adds to `losses` as it goes.
SondeStackRing *sonde_stack_ring_new(pid_t tid, const SondeSettings *settings,
                                     SondeRingLosses *losses);

// Samples only the time in the kernel.
SondeStackRing *sonde_stack_ring_new_for_kernel(pid_t tid, guint64 period_ns,
                                                SondeRingLosses *losses);

void sonde_stack_ring_free(SondeStackRing *ring);

// If not, time in the kernel is in the counts, but takes no samples.
gboolean sonde_stack_ring_sees_kernel(const SondeStackRing *ring);

// `scratch` has room for 64 KiB.
gboolean sonde_stack_ring_take(SondeStackRing *ring, guint64 *scratch, SondeRingSample *sample);
