// The metrics that a run has because of what its measurements hold: those of tallies, and those
// that part the sampled time of an OpenMP program. They come in families, all or none.
#pragma once

#include "record/measurement.h"

typedef enum {
  SONDE_FAMILY_MPI,
  SONDE_FAMILY_IO,
  SONDE_FAMILY_HEAP,
  SONDE_FAMILY_BLAME,
  SONDE_FAMILY_OPENMP,
  SONDE_FAMILY_NONE
} SondeMetricFamily;

typedef enum {
  SONDE_COUNTED_NONE,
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

// By kind: where a tally's calls, bytes and time go.
extern const SondeCounted sonde_metrics_of_tallies[SONDE_N_TALLY_KINDS][3];

// The family that a tally of this kind brings.
SondeMetricFamily sonde_tally_get_family(SondeTallyKind kind);
