// The measurement files of a run's folder.
#pragma once

#include "record/format/measurement-reader.h"

#include <gio/gio.h>

typedef struct {
  char *path;
  guint64 bytes; // When it was listed. A run that goes on is read no further.
  guint run;     // Which of several joined runs it belongs to, from 0.
} SondeMeasurementFile;

// SondeMeasurementFile, by run and then by name. Empty if there are none. `known` has names that
// count even if a listing lacks them, or is NULL.
GArray *sonde_list_measurements(const char *folder, const GPtrArray *known, guint64 *total_bytes);

// The folders of measurements that these have, by run.
GPtrArray *sonde_list_measurement_folders(const char *const *folders);

// Where a folder keeps the measurements of one of its runs.
char *sonde_dup_measurements_path(const char *folder, guint run);

// For sending to another process.
GVariant *sonde_pack_measurement_list(const GArray *files);
GArray *sonde_unpack_measurement_list(GVariant *packed);

// Damage is no failure. All before it is visited, and `damage` gets a message.
gboolean sonde_measurement_file_read(const SondeMeasurementFile *file,
                                     const SondeMeasurementVisitor *visitor, gpointer data,
                                     char **damage, GError **error);
