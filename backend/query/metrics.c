#include "metrics.h"

#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MOST_DEFINITIONS = 256 };

const char *const sonde_statistic_names[] = {
    "", N_("min"), N_("mean"), N_("max"), N_("deviation"), N_("imbalance"), NULL};

static void set_fault(SondeMetricInfo *info, const SondeReference *place, char *message) {
  if (info->fault.message)
    g_free(message);
  else
    info->fault = (SondeFault){message, place ? place->start : 0, place ? place->end : 0};
}

static void check_name(SondeMetrics *self, guint metric) {
  SondeMetricInfo *info = &self->all[metric];
  if (metric >= self->n_measured + MOST_DEFINITIONS)
    set_fault(info, NULL,
              g_strdup_printf(_("A run can have at most %d derived metrics"), MOST_DEFINITIONS));
  if (!*info->name)
    set_fault(info, NULL, g_strdup(_("The metric needs a name")));
  if (g_str_has_suffix(info->name, "(I)") || g_str_has_suffix(info->name, "(E)"))
    set_fault(info, NULL, g_strdup(_("A name cannot end in (I) or (E), which Sonde adds")));
  for (guint other = 0; other < metric; other++)
    if (g_str_equal(info->name, self->all[other].name))
      set_fault(info, NULL, g_strdup_printf(_("There is a metric named “%s” already"), info->name));
}

static void add_input(GArray *inputs, guint metric) {
  for (guint i = 0; i < inputs->len; i++)
    if (g_array_index(inputs, guint, i) == metric)
      return;
  g_array_append_val(inputs, metric);
}

// Depth first. A metric that has begun its inputs but is not their last yet lies on the way here.
static gboolean is_resolved(const SondeMetricInfo *info, guint metric) {
  return info->inputs && info->inputs->len &&
         g_array_index(info->inputs, guint, info->inputs->len - 1) == metric;
}

static void resolve(SondeMetrics *self, guint metric, gboolean *adds_up, gboolean *is_cyclic) {
  SondeMetricInfo *info = &self->all[metric];
  info->inputs = g_array_new(FALSE, FALSE, sizeof(guint));
  const GArray *references = info->formula ? sonde_formula_get_references(info->formula) : NULL;
  gboolean has_both_sides = !info->definition, is_exclusive = references && references->len;
  for (guint i = 0; references && i < references->len; i++) {
    const SondeReference *reference = &g_array_index(references, SondeReference, i);
    const SondeMetricInfo *input = &self->all[reference->metric];
    if (!input->inputs)
      resolve(self, reference->metric, adds_up, is_cyclic);
    is_cyclic[metric] |= !is_resolved(input, reference->metric) || is_cyclic[reference->metric];
    if (is_cyclic[metric])
      set_fault(info, reference, g_strdup_printf(_("“%s” would depend on itself"), input->name));
    else if (input->fault.message)
      set_fault(info, reference, g_strdup_printf(_("“%s” has no values in this run"), input->name));
    for (guint k = 0; !info->fault.message && k < input->inputs->len; k++)
      add_input(info->inputs, g_array_index(input->inputs, guint, k));
    int side = reference->side < 0 || input->side >= 0 ? input->side : reference->side;
    has_both_sides |= side < 0;
    is_exclusive &= reference->is_total || side == SONDE_EXCLUSIVE;
  }
  g_array_append_val(info->inputs, metric);
  info->side = has_both_sides ? SONDE_EITHER_SIDE
               : is_exclusive ? SONDE_EXCLUSIVE
                              : SONDE_INCLUSIVE;
  info->adds_up = adds_up[metric] =
      !info->definition || (!info->fault.message && sonde_formula_adds_up(info->formula, adds_up));
}

SondeMetrics *sonde_metrics_new(SondeDatabase *database, GPtrArray *definitions) {
  SondeMetrics *self = g_atomic_rc_box_new0(SondeMetrics);
  const SondeMetric *measured = sonde_database_get_metrics(database, &self->n_measured);
  self->database = sonde_database_ref(database);
  self->definitions = definitions ? g_ptr_array_ref(definitions) : sonde_definitions_new();
  self->count = self->n_measured + self->definitions->len;
  self->all = g_new0(SondeMetricInfo, self->count + 1);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < self->count; i++) {
    const SondeDefinition *given =
        i < self->n_measured ? NULL : self->definitions->pdata[i - self->n_measured];
    self->all[i] = given ? (SondeMetricInfo){given->name,
                                             given->format == SONDE_FORMAT_UNIT ? given->unit : "",
                                             .is_percent = given->format == SONDE_FORMAT_PERCENT,
                                             .definition = given}
                         : (SondeMetricInfo){measured[i].name, measured[i].unit};
    g_ptr_array_add(names, (gpointer)self->all[i].name);
  }
  for (guint i = self->n_measured; i < self->count; i++) {
    SondeMetricInfo *info = &self->all[i];
    if (info->definition && i < self->n_measured + MOST_DEFINITIONS)
      info->formula =
          sonde_formula_parse(info->definition->formula, names, self->n_measured, &info->fault);
    check_name(self, i);
  }
  g_autofree gboolean *adds_up = g_new0(gboolean, self->count + 1),
                      *is_cyclic = g_new0(gboolean, self->count + 1);
  for (guint i = 0; i < self->count; i++)
    if (!self->all[i].inputs)
      resolve(self, i, adds_up, is_cyclic);
  return self;
}

SondeMetrics *sonde_metrics_ref(SondeMetrics *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeMetrics *self = data;
  for (guint i = 0; i < self->count; i++) {
    g_clear_pointer(&self->all[i].formula, sonde_formula_free);
    sonde_fault_clear(&self->all[i].fault);
    g_array_unref(self->all[i].inputs);
  }
  g_free(self->all);
  g_ptr_array_unref(self->definitions);
  sonde_database_unref(self->database);
}

void sonde_metrics_unref(SondeMetrics *self) {
  g_atomic_rc_box_release_full(self, clear);
}

int sonde_metrics_find(const SondeMetrics *self, const char *name) {
  int metric = (int)self->count - 1;
  while (metric >= 0 && !g_str_equal(self->all[metric].name, name))
    metric--;
  return metric;
}

SondeMetrics *sonde_metrics_change(const SondeMetrics *self, const char *old_name,
                                   const SondeDefinition *definition, SondeFault *fault) {
  g_autoptr(GPtrArray) definitions =
      sonde_definitions_replace(self->definitions, old_name, definition);
  g_autoptr(SondeMetrics) changed = sonde_metrics_new(self->database, definitions);
  g_autofree char *name = definition ? g_strstrip(g_strdup(definition->name)) : NULL;
  int metric = name ? sonde_metrics_find(changed, name) : -1;
  if (metric >= 0 && changed->all[metric].fault.message) {
    *fault = changed->all[metric].fault;
    fault->message = g_strdup(fault->message);
    return NULL;
  }
  for (guint i = changed->n_measured; i < changed->count; i++) {
    int before = sonde_metrics_find(self, changed->all[i].name);
    if (changed->all[i].fault.message && before >= 0 && !self->all[before].fault.message) {
      *fault = (SondeFault){g_strdup_printf(_("“%s” uses “%s”. Change that first"),
                                            changed->all[i].name, old_name ? old_name : name)};
      return NULL;
    }
  }
  return g_steal_pointer(&changed);
}

char *sonde_metrics_dup_portable_formula(const SondeMetrics *self, guint metric) {
  GString *text = g_string_new(self->all[metric].definition->formula);
  const GArray *references = sonde_formula_get_references(self->all[metric].formula);
  for (guint i = references->len; i-- > 0;) {
    const SondeReference *reference = &g_array_index(references, SondeReference, i);
    if (!reference->is_numbered)
      continue;
    g_autofree char *name =
        sonde_metrics_dup_column_name(self, sonde_column(reference->metric, reference->side));
    g_autofree char *quoted = sonde_formula_quote(name);
    gssize start = (gssize)reference->start + reference->is_total;
    g_string_insert(g_string_erase(text, start, (gssize)reference->end - start), start, quoted);
  }
  return g_string_free(text, FALSE);
}

static char *join_name(const char *name, gboolean with_side, guint column, const char *statistic) {
  return g_strconcat(name,
                     !with_side                      ? ""
                     : column % 2 == SONDE_INCLUSIVE ? " (I)"
                                                     : " (E)",
                     *statistic ? " " : "", statistic, NULL);
}

char *sonde_metrics_dup_column_name(const SondeMetrics *self, guint column) {
  return join_name(self->all[sonde_column_get_metric(column)].name, TRUE, column,
                   sonde_statistic_names[sonde_column_get_statistic(column)]);
}

static gboolean is_estimated(const SondeMetrics *self, const SondeMetricInfo *info) {
  const SondeMetric *measured = sonde_database_get_metrics(self->database, &(guint){0});
  for (guint i = 0; i < info->inputs->len; i++) {
    guint input = g_array_index(info->inputs, guint, i);
    if (input < self->n_measured && measured[input].is_estimated)
      return TRUE;
  }
  return FALSE;
}

char *sonde_metrics_dup_column_title(const SondeMetrics *self, guint column) {
  const SondeMetricInfo *info = &self->all[sonde_column_get_metric(column)];
  SondeStatistic statistic = sonde_column_get_statistic(column);
  g_autofree char *name =
      g_strconcat(is_estimated(self, info) ? SONDE_ESTIMATE_SIGN : "", info->name, NULL);
  return join_name(name, info->side < 0, column,
                   statistic ? _(sonde_statistic_names[statistic]) : "");
}

GArray *sonde_metrics_list_columns(const SondeMetrics *self, guint statistics) {
  GArray *columns = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint column = 0; column < self->count * 2; column++)
    for (SondeStatistic statistic = 0; statistic < SONDE_N_STATISTICS; statistic++)
      if (!self->all[column / 2].fault.message && (!statistic || statistics & 1 << statistic))
        g_array_append_vals(columns, &(guint){sonde_column_with(column, statistic)}, 1);
  return columns;
}

void sonde_metrics_compute(const SondeMetrics *self, guint metric, double *values,
                           const double *totals) {
  const GArray *inputs = self->all[metric].inputs;
  for (guint i = 0; i < inputs->len; i++) {
    guint input = g_array_index(inputs, guint, i);
    const SondeMetricInfo *info = &self->all[input];
    for (SondeSide side = 0; info->definition && side <= SONDE_EXCLUSIVE; side++)
      values[sonde_column(input, side)] =
          info->fault.message ? NAN
                              : sonde_formula_evaluate(info->formula, (int)side, values, totals);
  }
}
