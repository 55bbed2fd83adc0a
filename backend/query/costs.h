// The cost of every node of a call tree, in every measured metric, for one selection. Immutable.
#pragma once

#include "call-tree.h"
#include "selection.h"

typedef enum { SONDE_INCLUSIVE, SONDE_EXCLUSIVE } SondeSide;

// Each metric has two columns.
static inline guint sonde_column(guint metric, SondeSide side) {
  return metric * 2 + side;
}

typedef enum {
  SONDE_EXACT,
  SONDE_ESTIMATED, // From a trace without weights.
  SONDE_ROUGH,     // From a part of the samples.
} SondeAccuracy;

typedef struct SondeProfileCosts SondeProfileCosts;

typedef struct {
  const SondeCallTree *tree;
  const SondeMetric *metrics;
  guint n_metrics;
  guint main_metric; // What a view is first sorted by.
  SondeSelection selection;
  SondeRegion region; // The selection's profiles and its time, or all time.
  SondeAccuracy accuracy;
  GPtrArray *own; // As own-costs.h has it.
  const double *values;
  SondeProfileCosts *by_profile;
} SondeCosts;

// `selection` and `job` may be NULL. A selection that takes in no thread is an error.
SondeCosts *sonde_costs_new(const SondeCallTree *tree, const SondeSelection *selection,
                            const SondeJob *job, GError **error);

// A quick first answer. NULL where the exact one is quick itself, or there is no way to a rough
// one.
SondeCosts *sonde_costs_new_rough(const SondeCallTree *tree, const SondeSelection *selection,
                                  const SondeJob *job);

// The same costs under other filters.
SondeCosts *sonde_costs_new_for_tree(const SondeCosts *costs, const SondeCallTree *tree);

// For a caller that needs only one selection, and so has no call tree to share.
SondeCosts *sonde_costs_new_for_database(SondeDatabase *database, const SondeSelection *selection,
                                         GError **error);
SondeCosts *sonde_costs_ref(SondeCosts *costs);
void sonde_costs_unref(SondeCosts *costs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCosts, sonde_costs_unref)

// FALSE for a metric that has no time information under a selection that needs it. Its costs are 0.
static inline gboolean sonde_costs_knows(const SondeCosts *costs, guint metric) {
  return costs->own->pdata[metric] != NULL;
}

// By column.
static inline const double *sonde_costs_get(const SondeCosts *costs, guint32 node) {
  return costs->values + (gsize)node * costs->n_metrics * 2;
}

static inline double sonde_costs_get_total(const SondeCosts *costs, guint metric) {
  return sonde_costs_get(costs, 0)[sonde_column(metric, SONDE_INCLUSIVE)];
}

// Whether the selection takes in all threads and all time.
gboolean sonde_costs_are_whole(const SondeCosts *costs);

// What a user must know about how these costs came about, or NULL.
char *sonde_costs_dup_caveat(const SondeCosts *costs);
