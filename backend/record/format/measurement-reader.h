// Reads the measurement file of one process, a block at a time.
#pragma once

#include "measurement.h"

// Any member may be NULL. Strings last only for the call. Each number that a callback gets has
// been checked to name something that came before it. Times are on the host's CLOCK_MONOTONIC.
typedef struct {
  void (*fact)(gpointer data, const char *key, const char *value);
  void (*metric)(gpointer data, const SondeMeasuredMetric *metric);
  void (*module)(gpointer data, const SondeMeasuredModule *module);
  void (*node)(gpointer data, guint32 parent, guint32 module, guint64 module_offset);
  void (*thread)(gpointer data, guint32 tid, guint64 time_ns);
  void (*thread_end)(gpointer data, guint32 thread, guint64 time_ns);
  void (*sample)(gpointer data, guint32 thread, guint32 metric, guint64 time_ns, guint64 weight,
                 guint32 node);
  // Its place is 0 just for the kinds that have no path. For a file, its subject is a module or 0.
  void (*tally)(gpointer data, guint32 thread, const SondeTally *tally);
  // These come in no order. `thread` has launched it.
  void (*gpu_operation)(gpointer data, SondeGpuStream stream, guint32 thread,
                        const SondeTally *tally);
} SondeMeasurementVisitor;

// Reads at most the first `max_bytes`. A last block that is cut short, as when the file is still
// being written, is skipped. Damage gives G_IO_ERROR_INVALID_DATA after all that came before it.
gboolean sonde_measurement_read(const char *path, guint64 max_bytes,
                                const SondeMeasurementVisitor *visitor, gpointer data,
                                GError **error);
