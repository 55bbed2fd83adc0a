// Gathers what one process's GPUs did, which comes in no order, and what its threads did meanwhile.
#pragma once

#include "charged-work.h"
#include "counted-metrics.h"
#include "database/builder.h"

typedef struct SondeGpuWork SondeGpuWork;

// `length_ns` is the process's life. `metrics` has the id plus one of each SondeCounted.
SondeGpuWork *sonde_gpu_work_new(guint64 length_ns, const guint16 *metrics);
void sonde_gpu_work_free(SondeGpuWork *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeGpuWork, sonde_gpu_work_free)

// The tally's place is a context.
void sonde_gpu_work_add_operation(SondeGpuWork *work, SondeGpuStream stream, guint32 thread,
                                  const SondeTally *tally);

// Those of one thread come in order of time.
void sonde_gpu_work_add_sample(SondeGpuWork *work, guint32 thread, SondeWork sample);

// Makes a profile of each stream, and returns their number. The first is `who`.
guint sonde_gpu_work_write_streams(SondeGpuWork *work, SondeBuilder *builder, SondeProfile who);

// Shares the time in which no stream had work among the threads that launch any, and charges it to
// what they were doing. `profiles` is by thread.
void sonde_gpu_work_charge_idle_time(SondeGpuWork *work, SondeProfileBuilder *const *profiles);
