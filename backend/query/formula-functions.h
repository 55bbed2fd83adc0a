// The operators and functions of formulas.
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  const char *parameters; // As help shows them. NULL for an operator.
  guint least, most;      // Arguments.
  // One of these. Only `lenient` ones see undefined arguments, and the others give NAN for those.
  double (*unary)(double);
  double (*binary)(double, double);
  double (*general)(const double *arguments, guint count);
  gboolean is_lenient;
} SondeOperation;

const SondeOperation *sonde_list_operations(guint *count);

// In any letter case. NULL if there is none.
const SondeOperation *sonde_find_operation(const char *name);

// Never infinite.
double sonde_operation_apply(const SondeOperation *operation, const double *arguments, guint count);
