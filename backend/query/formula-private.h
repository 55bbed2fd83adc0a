// Shared by the parser and the evaluator of formulas.
#pragma once

#include "formula-functions.h"
#include "formula.h"

enum { SONDE_FORMULA_MOST_BYTES = 4096 };

// A formula is a list of steps in postfix order. Each takes `n_arguments` values and leaves one.
typedef struct {
  const SondeOperation *operation; // NULL for a number or a reference.
  guint n_arguments;
  int reference; // An index, or -1.
  double number;
} SondeStep;

struct SondeFormula {
  GArray *steps, *references;
};
