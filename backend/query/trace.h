// Adds up the samples of a trace in a region. Any number of threads may use it at once.
#pragma once

#include "database/trace-index.h"

typedef struct {
  const GArray *profiles; // guint32
  guint64 from_ns, to_ns; // From the start of the run.
} SondeRegion;

// 0 if it is not known.
static inline guint64 sonde_get_run_length_ns(const SondeDatabase *database) {
  guint64 start_ns, end_ns;
  return sonde_database_get_time_range(database, &start_ns, &end_ns) ? end_ns - start_ns : 0;
}

// As far as the run goes.
static inline guint64 sonde_region_get_length_ns(const SondeRegion *region,
                                                 const SondeDatabase *database) {
  guint64 run_ns = sonde_get_run_length_ns(database);
  return MIN(region->to_ns, run_ns) - MIN(region->from_ns, run_ns);
}

typedef struct SondeTrace SondeTrace;

// Reads nothing yet.
SondeTrace *sonde_trace_new(SondeDatabase *database);
void sonde_trace_free(SondeTrace *trace);

SondeTraceIndex *sonde_trace_get_index(const SondeTrace *trace);

// An estimate, from the region's share of the run.
guint64 sonde_trace_guess_sample_count(const SondeTrace *trace, const SondeRegion *region);

// Nanoseconds by SondeCell. Reads only one in `thinning` blocks of samples, and scales the result.
double *sonde_trace_add_up_time(const SondeTrace *trace, const SondeRegion *region, guint thinning,
                                const SondeJob *job, GError **error);

enum { SONDE_MAX_TIME_CLASSES = 8 };

typedef struct {
  const guint8 *class_by_context;
  double (*ns)[SONDE_MAX_TIME_CLASSES][2]; // For each profile of the region: running, and waiting.
} SondeTimeSplit;

// The same for all samples. Where one has a weight, that is its time: short waits and the work
// between them crowd each other in the trace. `split` may be NULL.
double *sonde_trace_split_time(const SondeTrace *trace, const SondeRegion *region,
                               const SondeTimeSplit *split, const SondeJob *job, GError **error);

// How many of those nanoseconds one profile ran. It reads no further once they are over
// `enough_ns`.
double sonde_trace_measure_running(const SondeTrace *trace, const SondeRegion *region,
                                   guint profile, double enough_ns);

// For a run with sample weights: those, at `context * n_metrics + metric`. A sample is
// spread evenly over its span, so adjoining ranges add up to the whole.
double *sonde_trace_add_up_weights(const SondeTrace *trace, const SondeRegion *region,
                                   guint thinning, const SondeJob *job, GError **error);

// Adds one profile's weights, or without any its nanoseconds, to `sums`, which is laid out as
// above. Appends to `touched` the guint32 index of each sum that was 0.
void sonde_trace_add_up_profile(const SondeTrace *trace, const SondeRegion *region, guint profile,
                                double *sums, GArray *touched);

// What sonde_match_messages gives. The first call makes it, and the trace owns it.
const GArray *sonde_trace_get_messages(SondeTrace *trace);

// For a run without weights: what sonde_find_rates gives. The first call reads the whole trace,
// which then owns the result.
const GPtrArray *sonde_trace_get_rates(SondeTrace *trace, const SondeJob *job, GError **error);
