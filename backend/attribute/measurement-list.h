// The measurement files of a run's folder.
#pragma once

#include <glib.h>

typedef struct {
  char *path;
  guint64 bytes; // When it was listed. A run that goes on is read no further.
  guint run;     // Which of several joined runs it belongs to, from 0.
} SondeMeasurementFile;

// SondeMeasurementFile, by run and then by name. Empty if there are none.
GArray *sonde_list_measurements(const char *folder, guint64 *total_bytes);

// Where a folder keeps the measurements of one of its runs.
char *sonde_dup_measurements_path(const char *folder, guint run);

// For sending to another process.
GVariant *sonde_pack_measurement_list(const GArray *files);
GArray *sonde_unpack_measurement_list(GVariant *packed);
