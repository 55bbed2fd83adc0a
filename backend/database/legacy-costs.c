// Works out what each element of a legacy tree costs by itself. Statements hold that cost, but a
// pruned tree has lost some of them, and whole calls. What those cost shows as the part of an
// element's inclusive cost that its children do not account for.
#include "legacy-private.h"

#include <math.h>

guint32 sonde_legacy_add_unknown(const SondeLegacy *self, guint32 parent, const char *name) {
  if (!parent)
    return sonde_builder_add_entry(self->builder, SONDE_ENTRY_UNKNOWN, name);
  guint32 function = sonde_builder_add_function(self->builder, &(SondeFunction){.name = name});
  return sonde_builder_add_context(
      self->builder,
      &(SondeContext){.parent = parent, .relation = SONDE_RELATION_CALL, .function = function});
}

typedef struct {
  double below; // The inclusive cost of its children.
  double rest;
  double statements, rests; // Over a whole frame.
} Sums;

static void add_up(const SondeLegacy *self, const double *inclusive, double rounding, Sums *sums) {
  const SondeLegacyElement *elements = (const SondeLegacyElement *)self->elements->data;
  for (guint i = self->elements->len; i-- > 0;) {
    double rest = inclusive[i] - sums[i].below;
    sums[i].rest = rest > rounding * (inclusive[i] + sums[i].below) ? rest : 0;
    if (i)
      sums[elements[i].parent].below += inclusive[i] > 0 ? inclusive[i] : sums[i].below;
    if (elements[i].kind == SONDE_LEGACY_STATEMENT)
      sums[elements[i].frame].statements += sums[i].rest;
    else if (elements[i].kind != SONDE_LEGACY_CALL)
      sums[elements[i].frame].rests += sums[i].rest;
  }
}

// The part of an element's rest that was its own, which the frame's exclusive cost tells.
static double find_own_share(const SondeLegacyElement *element, const Sums *sums,
                             const double *exclusive, double rounding) {
  if (element->kind == SONDE_LEGACY_ROOT)
    return 0;
  if (element->kind == SONDE_LEGACY_STATEMENT || !exclusive)
    return 1;
  if (element->kind == SONDE_LEGACY_CALL)
    return 0;
  const Sums *frame = &sums[element->frame];
  double lost = exclusive[element->frame] - frame->statements;
  double noise = rounding * (exclusive[element->frame] + frame->statements + frame->rests);
  return lost <= noise ? 0 : lost >= frame->rests - noise ? 1 : lost / frame->rests;
}

void sonde_legacy_charge(const SondeLegacy *self, const SondeLegacyMetric *metric,
                         const double *inclusive, const double *exclusive, double rounding,
                         SondeProfileBuilder *profile) {
  const SondeLegacyElement *elements = (const SondeLegacyElement *)self->elements->data;
  g_autofree Sums *sums = g_new0(Sums, self->elements->len);
  add_up(self, inclusive, rounding, sums);
  for (guint i = 0; i < self->elements->len; i++) {
    if (!(sums[i].rest > 0))
      continue;
    double weight = fmin(sums[i].rest * (double)metric->resolution, 0x1p63);
    double own = weight * find_own_share(&elements[i], sums, exclusive, rounding);
    sonde_profile_builder_add_cost(profile, elements[i].context, metric->id, (guint64)round(own));
    if (weight - own >= 1)
      sonde_profile_builder_add_cost(
          profile, sonde_legacy_add_unknown(self, elements[i].context, "<pruned calls>"),
          metric->id, (guint64)round(weight - own));
  }
}
