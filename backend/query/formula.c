#include "formula-private.h"

void sonde_formula_free(SondeFormula *self) {
  g_array_unref(self->steps);
  g_array_unref(self->references);
  g_free(self);
}

const GArray *sonde_formula_get_references(const SondeFormula *self) {
  return self->references;
}

static const SondeReference *get_reference(const SondeFormula *self, const SondeStep *step) {
  return step->reference < 0 ? NULL
                             : &g_array_index(self->references, SondeReference, step->reference);
}

double sonde_formula_evaluate(const SondeFormula *self, int side, const double *values,
                              const double *totals) {
  double stack[SONDE_FORMULA_MOST_BYTES];
  guint height = 0;
  stack[0] = 0;
  for (guint i = 0; i < self->steps->len; i++, height++) {
    const SondeStep *step = &g_array_index(self->steps, SondeStep, i);
    const SondeReference *reference = get_reference(self, step);
    height -= step->n_arguments;
    if (step->operation)
      stack[height] = sonde_operation_apply(step->operation, &stack[height], step->n_arguments);
    else if (reference)
      stack[height] =
          (reference->is_total
               ? totals
               : values)[reference->metric * 2 + (reference->side < 0 ? side : reference->side)];
    else
      stack[height] = step->number;
  }
  return stack[0];
}

// How a value depends on the row.
typedef enum __attribute__((packed)) { CONSTANT, ADDITIVE, OTHER } Form;

static Form combine(const char *name, const Form *forms, guint count) {
  guint counts[OTHER + 1] = {0};
  for (guint i = 0; i < count; i++)
    counts[forms[i]]++;
  if (counts[CONSTANT] == count)
    return CONSTANT;
  if (g_strv_contains((const char *[]){"+", "-", "-x", "sum", "avg", NULL}, name))
    return counts[ADDITIVE] == count ? ADDITIVE : OTHER;
  gboolean is_scaled = g_str_equal(name, "*") || (g_str_equal(name, "/") && forms[0] == ADDITIVE);
  return is_scaled && counts[ADDITIVE] == 1 && counts[CONSTANT] == 1 ? ADDITIVE : OTHER;
}

gboolean sonde_formula_adds_up(const SondeFormula *self, const gboolean *adds_up) {
  Form stack[SONDE_FORMULA_MOST_BYTES] = {0};
  for (guint i = 0, height = 0; i < self->steps->len; i++, height++) {
    const SondeStep *step = &g_array_index(self->steps, SondeStep, i);
    const SondeReference *reference = get_reference(self, step);
    height -= step->n_arguments;
    if (step->operation)
      stack[height] = combine(step->operation->name, &stack[height], step->n_arguments);
    else
      stack[height] = !reference || reference->is_total ? CONSTANT
                      : adds_up[reference->metric]      ? ADDITIVE
                                                        : OTHER;
  }
  return stack[0] == ADDITIVE;
}

char *sonde_formula_quote(const char *name) {
  GString *text = g_string_new(name);
  g_string_replace(text, "\"", "\"\"", 0);
  return g_string_free(g_string_append_c(g_string_prepend_c(text, '"'), '"'), FALSE);
}
