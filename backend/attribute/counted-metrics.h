// The metrics that a run has because of what its measurements hold: those of tallies, and those
// that part the sampled time of an OpenMP program. They come in families, all or none.
#pragma once

#include "database/builder.h"
#include "record/format/measurement.h"

typedef enum {
  SONDE_FAMILY_MPI,
  SONDE_FAMILY_IO,
  SONDE_FAMILY_HEAP,
  SONDE_FAMILY_BLAME,
  SONDE_FAMILY_OPENMP,
  SONDE_FAMILY_CALLS,
  SONDE_FAMILY_GPU,
  SONDE_FAMILY_NONE
} SondeMetricFamily;

typedef enum {
  SONDE_COUNTED_NONE,
  SONDE_COUNTED_GPU_TIME,
  SONDE_COUNTED_GPU_IDLE,
  SONDE_COUNTED_GPU_OPERATIONS,
  SONDE_COUNTED_GPU_UPLOADED,
  SONDE_COUNTED_GPU_DOWNLOADED,
  SONDE_COUNTED_GPU_MOVED,
  SONDE_COUNTED_GPU_SYNC_TIME,
  SONDE_COUNTED_GPU_SYNCS,
  SONDE_COUNTED_CALLS,
  SONDE_COUNTED_MPI_TIME,
  SONDE_COUNTED_MPI_CALLS,
  SONDE_COUNTED_MPI_SENT,
  SONDE_COUNTED_MPI_RECEIVED,
  SONDE_COUNTED_WRITTEN,
  SONDE_COUNTED_READ,
  SONDE_COUNTED_IO_TIME,
  SONDE_COUNTED_IO_CALLS,
  SONDE_COUNTED_ALLOCATED,
  SONDE_COUNTED_LEAKED,
  SONDE_COUNTED_AT_PEAK,
  SONDE_COUNTED_ALLOCATIONS,
  SONDE_COUNTED_BLAME,
  SONDE_COUNTED_OPENMP_WAIT,
  SONDE_COUNTED_OPENMP_WORK,
  SONDE_COUNTED_OPENMP_OVERHEAD,
  SONDE_COUNTED_SERIAL,
  SONDE_N_COUNTED
} SondeCounted;

typedef struct {
  SondeMeasuredMetric measured;
  SondeMetricFamily family;
} SondeCountedMetric;

extern const SondeCountedMetric sonde_counted_metrics[SONDE_N_COUNTED];

// The family that a tally of this kind brings.
SondeMetricFamily sonde_tally_get_family(SondeTallyKind kind);

// Adds a tally with the metrics of its kind. `ids` has the id plus one of each SondeCounted, or 0.
void sonde_add_counted_tally(SondeProfileBuilder *profile, const guint16 *ids, SondeTally tally);
