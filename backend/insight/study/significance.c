#include "significance.h"

#include <math.h>

void sonde_series_add(SondeSeries *self, double value, double sampling_variance) {
  double before = value - self->mean;
  self->mean += before / ++self->count;
  self->spread += before * (value - self->mean);
  self->sampling += (sampling_variance - self->sampling) / self->count;
}

// Student's t for two tails of 1% together.
static double get_critical_value(double freedom) {
  static const double few[] = {63.66, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250};
  const gsize count = G_N_ELEMENTS(few);
  return freedom < (double)count + 1 ? few[(int)fmax(freedom + 1e-9, 1) - 1]
                                     : 2.576 + 4.916 / freedom + 10.2 / (freedom * freedom);
}

gboolean sonde_is_significant(const SondeSeries *base, const SondeSeries *new, double unrest) {
  double change = fabs(new->mean - base->mean) - (new->mean > base->mean ? new : base)->excess,
         sampling = base->sampling / base->count + new->sampling / new->count;
  // Rounding in the stored costs is no change.
  if (change <= 3 * sqrt(sampling) || change <= 1e-9 * base->mean)
    return FALSE;
  if (base->count == 1 && new->count == 1)
    return change > 3 * sqrt(sampling + 2 * pow(unrest * fmin(base->mean, new->mean), 2));
  // A single run is taken to vary as the other side's do.
  const SondeSeries *first = base->count > 1 ? base : new, *second = new->count > 1 ? new : base;
  double a = first->spread / (first->count - 1) / base->count,
         b = second->spread / (second->count - 1) / new->count;
  if (a + b == 0)
    return TRUE;
  double freedom = first == second
                       ? first->count - 1
                       : pow(a + b, 2) / (a * a / (first->count - 1) + b * b / (second->count - 1));
  // Two runs whose spreads differ would otherwise need a change of 64 standard errors.
  return change > get_critical_value(fmax(freedom, first == second ? 1 : 2)) * sqrt(a + b);
}
