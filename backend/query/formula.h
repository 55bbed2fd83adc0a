// The language of derived metrics. docs/formulas.md describes it.
#pragma once

#include <glib.h>

// What is wrong with a formula, and where in it, in bytes.
typedef struct {
  char *message;
  gsize start, end;
} SondeFault;

static inline void sonde_fault_clear(SondeFault *fault) {
  g_clear_pointer(&fault->message, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeFault, sonde_fault_clear)

enum { SONDE_EITHER_SIDE = -1 };

// A formula's use of a metric.
typedef struct {
  guint metric;
  int side; // A SondeSide, or SONDE_EITHER_SIDE for that of the column being computed.
  gboolean is_total, is_numbered;
  gsize start, end;
} SondeReference;

typedef struct SondeFormula SondeFormula;

// `names` has every metric. `$n` counts the columns of the first `n_numbered`.
SondeFormula *sonde_formula_parse(const char *text, const GPtrArray *names, guint n_numbered,
                                  SondeFault *fault);
void sonde_formula_free(SondeFormula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeFormula, sonde_formula_free)

// SondeReference, from left to right.
const GArray *sonde_formula_get_references(const SondeFormula *formula);

// Whether the results of two rows add up to that of both together. `adds_up` goes by metric.
gboolean sonde_formula_adds_up(const SondeFormula *formula, const gboolean *adds_up);

// Both arrays go by column. The result is NAN where it is undefined.
double sonde_formula_evaluate(const SondeFormula *formula, int side, const double *values,
                              const double *totals);

// A metric's name as a formula has it.
char *sonde_formula_quote(const char *name);
