// Ties the costs of a database from elsewhere to its trace, which has times but no weights.
// Each context's cost follows the time of a traced one, its clock: itself if the trace has it, and
// otherwise one nearby, as hpcrun often traces a function and charges a line.
#pragma once

#include "database/database.h"

// Each array goes by context.
typedef struct {
  double *per_ns; // What it costs for each nanosecond of its clock.
  guint32 *clocks;
  guint32 *first_follower,
      *next_follower; // For each clock, a list of its contexts that ends with 0.
} SondeRates;

// By metric: its SondeRates, or NULL where the trace says nothing of it. The two arrays have the
// whole trace's nanoseconds by SondeCell.
GPtrArray *sonde_find_rates(const SondeDatabase *database, const double *cpu_times,
                            const double *gpu_times, GError **error);
