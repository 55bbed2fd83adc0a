// Time in the kernel, where it cannot be sampled like the rest: from outside without the
// permission, and from inside on a kernel whose ticks would disturb a system call.
#pragma once

#include "../format/measurement-writer.h"
#include "../outside/stack-ring.h"

// The row of what has no call path.
#define SONDE_KERNEL_ROW "<in the kernel>"

// Adds a note, if that row has much of a process's time.
void sonde_explain_kernel_row(SondeMeasurementWriter *writer, guint64 row_ns, guint64 cpu_ns);

// For a thread with the preload, which reports how long it has been in the kernel. Where perf
// events may see the kernel, their samples say from where.
typedef struct SondeKernelTime SondeKernelTime;

typedef struct {
  guint32 (*locate)(gpointer data, SondeStackCopy *copy); // 0 for a sample that is not to count.
  void (*emit)(gpointer data, guint64 time_ns, guint64 weight_ns, guint32 node); // 0 is the row.
} SondeKernelSink;

// `scratch` has room for 64 KiB.
SondeKernelTime *sonde_kernel_time_new(pid_t tid, guint64 period_ns, guint64 *scratch,
                                       const SondeKernelSink *sink, gpointer data);
void sonde_kernel_time_free(SondeKernelTime *time);

// Emits the samples up to `time_ns`, and as the row what they leave of the reported time.
void sonde_kernel_time_report(SondeKernelTime *time, guint64 time_ns, guint64 kernel_ns);

// Call once the thread's reports so far have been taken. The first call starts the perf event, so a
// short thread is spared that. Returns whether samples are coming, for which the ring is small.
gboolean sonde_kernel_time_catch_up(SondeKernelTime *time);
