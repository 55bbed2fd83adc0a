// What could be typed next in a formula.
#pragma once

#include "metrics.h"

typedef struct {
  char *text; // To insert: a quoted name, or a function up to its bracket.
  char *hint; // A metric's column numbers, or a function's parameters.
} SondeCompletion;

// The SondeCompletion for the name that ends at the byte `cursor`, best first, or all where none is
// begun. Each would replace from `start` to `end`. Leaves out the metric `own_name`, which may be
// NULL.
GArray *sonde_complete_formula(const SondeMetrics *metrics, const char *own_name,
                               const char *formula, gsize cursor, gsize *start, gsize *end);
