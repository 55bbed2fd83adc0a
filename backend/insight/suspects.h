// Narrows weights by context down to the piece of the program's own code that bears them.
#pragma once

#include "evidence.h"

// Inclusive weights by scope, each context counted once, and where each scope has most.
typedef struct {
  double *weights;
  guint32 *nodes;
} SondeScopeSums;

SondeScopeSums sonde_sum_by_scope(const SondeEvidence *evidence, const double *weights);
void sonde_scope_sums_clear(SondeScopeSums *sums);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeScopeSums, sonde_scope_sums_clear)

// Whether it is a function that the user wrote or chose, and not the system's or one of our rows.
gboolean sonde_is_own_function(const SondeEvidence *evidence, guint32 scope);

// The node of the outermost own function that has nearly the most weight and hardly any of `other`:
// of all that is to blame, what stands beside the waiting and not around it. 0 if there is none.
guint32 sonde_find_culprit(const SondeEvidence *evidence, const SondeScopeSums *sums,
                           const double *other);

// The node of the call by which own code reaches `context`. Its caller is an own function.
guint32 sonde_find_own_call(const SondeEvidence *evidence, guint32 context);

// The same for the line of own code whose calls have most weight. `weight` gets that.
guint32 sonde_find_dearest_call(const SondeEvidence *evidence, const double *weights,
                                double *weight);
