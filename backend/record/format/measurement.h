// The measurement file of one process. docs/formats.md describes it.
#pragma once

#include "channel.h"

#include <glib.h>

#define SONDE_MEASUREMENTS_FOLDER "measurements"
#define SONDE_MEASUREMENT_SUFFIX ".samples"
#define SONDE_MEASUREMENT_MAGIC "SONDESAMPLES"
enum { SONDE_MEASUREMENT_VERSION = 4, SONDE_MAX_MEASURED_METRICS = 64 };

#define SONDE_MAX_MEASURED_NS ((guint64)G_MAXINT64 / 4)

// Far above any recording's. They keep the work of reading a file in proportion to its size.
enum { SONDE_MAX_LIVE_THREADS = 1 << 18, SONDE_MAX_COMPRESSION = 200 };

// Nodes have this limit instead: those of a deep recursion pack far better, and an earlier writer
// did not pad them.
enum { SONDE_MAX_NODES = 1 << 25 };

// The writer ends a block at this size, so a larger one is damaged.
enum { SONDE_MAX_BLOCK_BYTES = 16 << 20 };

typedef struct {
  char magic[12];
  guint32 version;
} SondeMeasurementHeader;
G_STATIC_ASSERT(sizeof(SondeMeasurementHeader) == 16);

typedef enum {
  SONDE_RECORD_FACT = 1,
  SONDE_RECORD_METRIC,
  SONDE_RECORD_MODULE,
  SONDE_RECORD_NODE,
  SONDE_RECORD_THREAD,
  SONDE_RECORD_THREAD_END,
  SONDE_RECORD_TALLY,
  SONDE_RECORD_GPU_OPERATION,
  SONDE_RECORD_FIRST_SAMPLE = 16, // Plus the metric.
} SondeRecordType;

// What a metric's weights say about the thread. Those of the last two are microseconds.
typedef enum { SONDE_ROLE_COUNT, SONDE_ROLE_RUNNING, SONDE_ROLE_WAITING } SondeMetricRole;

typedef struct {
  const char *name, *unit;
  guint64 resolution;
  SondeMetricRole role;
} SondeMeasuredMetric;

typedef struct {
  SondeModuleKind kind;
  const char *path;     // For the vDSO, its copy among the measurements. For a region, its name.
  const char *build_id; // In hexadecimal. Without one, the size and the time identify the file.
  guint64 bytes, modified_ns;
} SondeMeasuredModule;

// Equal for two descriptions of the same module.
static inline char *sonde_measured_module_dup_key(const SondeMeasuredModule *module) {
  return g_strdup_printf("%u %s %" G_GUINT64_FORMAT " %s", module->kind, module->build_id,
                         module->modified_ns, module->path);
}

// A sample is stored as its difference from the last one of its thread.
typedef struct {
  gint64 time_us, interval_us, weight, node;
} SondeSampleBase;
