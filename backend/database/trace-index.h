// A pyramid over time for each long trace line: its cells on the probes' grids, from about one a
// sample up to a few dozen in all. With it, probing costs the same however long the run is.
// Any number of threads may use it at once.
#pragma once

#include "job.h"
#include "trace-probes.h"

typedef struct SondeTraceIndex SondeTraceIndex;

// Reads and builds nothing yet.
SondeTraceIndex *sonde_trace_index_new(SondeDatabase *database);
void sonde_trace_index_free(SondeTraceIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTraceIndex, sonde_trace_index_free)

// Whether the trace is long enough to gain from an index, and has none in use.
gboolean sonde_trace_index_is_wanted(const SondeTraceIndex *index);

// Maps the stored index, and first builds it if there is none for this trace: in Sonde's own run,
// or else in the user's cache. For one thread at a time.
gboolean sonde_trace_index_load(SondeTraceIndex *index, const SondeJob *job, GError **error);

// The answers are the same before and after loading.
void sonde_trace_index_probe(const SondeTraceIndex *index, guint profile, const SondeProbes *probes,
                             SondeCell *cells);
