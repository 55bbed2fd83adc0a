// Appends to the measurement file of one process. What cannot be written waits in memory. Past
// 16 MB of that, samples keep only their sums and tallies are dropped, and a note tells of the gap.
#pragma once

#include "measurement.h"

#include <zstd.h>

typedef struct SondeMeasurementWriter SondeMeasurementWriter;

// Makes a new file whose name begins with `stem`. Writers on one thread may share `compressor`.
SondeMeasurementWriter *sonde_measurement_writer_new(const char *folder, const char *stem,
                                                     ZSTD_CCtx *compressor);
void sonde_measurement_writer_free(SondeMeasurementWriter *writer);

// A later value of a key replaces an earlier one.
void sonde_measurement_writer_set_fact(SondeMeasurementWriter *writer, const char *key,
                                       const char *value);
void sonde_measurement_writer_set_number(SondeMeasurementWriter *writer, const char *key,
                                         gint64 value);

// Metrics and threads are numbered from 0, modules and nodes from 1. Equal ones get one number.
// Once the nodes have run out, a new one is its parent.
void sonde_measurement_writer_add_metric(SondeMeasurementWriter *writer,
                                         const SondeMeasuredMetric *metric);
guint32 sonde_measurement_writer_add_module(SondeMeasurementWriter *writer,
                                            const SondeMeasuredModule *module);
guint32 sonde_measurement_writer_add_node(SondeMeasurementWriter *writer, guint32 parent,
                                          guint32 module, guint64 module_offset);

guint32 sonde_measurement_writer_count_nodes(const SondeMeasurementWriter *writer);

// Times are on CLOCK_MONOTONIC.
guint32 sonde_measurement_writer_add_thread(SondeMeasurementWriter *writer, guint32 tid,
                                            guint64 time_ns);
void sonde_measurement_writer_end_thread(SondeMeasurementWriter *writer, guint32 thread,
                                         guint64 time_ns);
void sonde_measurement_writer_add_sample(SondeMeasurementWriter *writer, guint32 thread,
                                         guint32 metric, guint64 time_ns, guint64 weight,
                                         guint32 node);

// Its place is a node, and for a file its subject is a module.
void sonde_measurement_writer_add_tally(SondeMeasurementWriter *writer, guint32 thread,
                                        const SondeTally *tally);

// One operation, which `thread` has launched. Its time is that of its stretch.
void sonde_measurement_writer_add_gpu_operation(SondeMeasurementWriter *writer,
                                                SondeGpuStream stream, guint32 thread,
                                                const SondeTally *tally);

// Writes what has been added as one block. Fails while anything could not be written.
gboolean sonde_measurement_writer_flush(SondeMeasurementWriter *writer, GError **error);

// Flushes, and closes the file. Only then does NFS show it to other hosts, or report a full quota.
gboolean sonde_measurement_writer_close(SondeMeasurementWriter *writer, GError **error);

const char *sonde_measurement_writer_get_path(const SondeMeasurementWriter *writer);
