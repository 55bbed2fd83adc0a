// What each context of a database costs by itself: for each metric, an array of doubles by context.
#pragma once

#include "trace-rates.h"
#include "trace.h"

// From the stored values of some profiles, or with NULL of all.
GPtrArray *sonde_read_own_costs(const SondeDatabase *database, const GArray *profiles,
                                const SondeJob *job, GError **error);

// From the trace. A metric of which that says nothing has NULL for its array.
GPtrArray *sonde_trace_own_costs(const SondeDatabase *database, SondeTrace *trace,
                                 const SondeRegion *region, guint thinning, const SondeJob *job,
                                 GError **error);

// Turns what sonde_trace_add_up_profile and its kin give for a context into one metric's cost.
typedef struct {
  gsize stride, offset;
  const SondeRates *rates; // NULL for a run with weights.
  double resolution;
} SondeTraceScale;

// FALSE where the trace says nothing of the metric. Call sonde_trace_get_rates first, to see
// errors.
gboolean sonde_find_trace_scale(const SondeDatabase *database, SondeTrace *trace, guint metric,
                                SondeTraceScale *scale);

static inline double sonde_trace_scale_apply(const SondeTraceScale *scale, const double *sums,
                                             guint32 context) {
  return scale->rates
             ? sums[scale->rates->clocks[context] * scale->stride] * scale->rates->per_ns[context]
             : sums[context * scale->stride + scale->offset] / scale->resolution;
}
