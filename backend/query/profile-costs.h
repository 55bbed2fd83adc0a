// What nodes cost in each profile. Any number of threads may ask at once.
#pragma once

#include "costs.h"

// Holds what has been gathered from a trace so far.
SondeProfileCosts *sonde_profile_costs_new(gboolean is_from_trace);
SondeProfileCosts *sonde_profile_costs_ref(SondeProfileCosts *by_profile);
void sonde_profile_costs_unref(SondeProfileCosts *by_profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeProfileCosts, sonde_profile_costs_unref)

// A sum by profile, with what it gains and what it loses apart, so that rounding can be told from
// cost.
typedef struct {
  double *gains, *losses;
} SondeProfileSum;

// FALSE where the database does not know. Under a range of time, a metric's first use reads the
// trace.
gboolean sonde_costs_add_by_profile(const SondeCosts *costs, guint32 node, guint column,
                                    const SondeProfileSum *sum);
