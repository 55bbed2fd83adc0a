#include "sheet.h"

#include "formula-functions.h"
#include "profile-costs.h"
#include "wording.h"

#include <math.h>

static void fill_measured(const SondeSheet *self, const double *measured, double *values) {
  for (guint column = 0; column < self->metrics->n_measured * 2; column++)
    values[column] = sonde_costs_knows(self->costs, column / 2) ? measured[column] : NAN;
}

static double *compute_totals(const SondeSheet *self) {
  double *totals = g_new0(double, self->metrics->count * 2 + 1);
  for (guint column = 0; column < self->metrics->n_measured * 2; column++)
    totals[column] = sonde_costs_get_total(self->costs, column / 2);
  fill_measured(self, totals, totals);
  for (guint metric = self->metrics->n_measured; metric < self->metrics->count; metric++)
    sonde_metrics_compute(self->metrics, metric, totals, totals);
  return totals;
}

// The region lists its profiles by rank.
static void group_units(SondeSheet *self) {
  const GArray *places = self->costs->region.profiles;
  const SondeProfile *profiles = sonde_database_get_profiles(self->costs->tree->database, NULL);
  const guint32 *indexes = (const guint32 *)places->data;
  if (!places->len ||
      MAX(profiles[indexes[0]].rank, 0) == MAX(profiles[indexes[places->len - 1]].rank, 0))
    self->across = SONDE_ACROSS_THREADS;
  self->unit_by_place = g_new(guint32, places->len + 1);
  for (guint i = 0; i < places->len; i++) {
    SondeProfile unit = profiles[indexes[i]];
    if (self->across == SONDE_ACROSS_RANKS)
      unit = (SondeProfile){-1, MAX(unit.rank, 0), -1, -1};
    if (i == 0 || self->across == SONDE_ACROSS_THREADS ||
        unit.rank != MAX(profiles[indexes[i - 1]].rank, 0))
      g_array_append_val(self->units, unit);
    self->unit_by_place[i] = self->units->len - 1;
  }
}

SondeSheet *sonde_sheet_new(SondeCosts *costs, SondeMetrics *metrics, SondeAcross across) {
  SondeSheet *self = g_atomic_rc_box_new(SondeSheet);
  *self = (SondeSheet){.costs = sonde_costs_ref(costs),
                       .metrics = metrics ? sonde_metrics_ref(metrics)
                                          : sonde_metrics_new(costs->tree->database, NULL),
                       .across = across,
                       .units = g_array_new(FALSE, FALSE, sizeof(SondeProfile))};
  self->totals = compute_totals(self);
  group_units(self);
  return self;
}

SondeSheet *sonde_sheet_ref(SondeSheet *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeSheet *self = data;
  sonde_costs_unref(self->costs);
  sonde_metrics_unref(self->metrics);
  g_free((gpointer)self->totals);
  g_array_unref(self->units);
  g_free(self->unit_by_place);
}

void sonde_sheet_unref(SondeSheet *self) {
  g_atomic_rc_box_release_full(self, clear);
}

double sonde_sheet_compute(const SondeSheet *self, const double *measured, guint column) {
  if (column / 2 < self->metrics->n_measured)
    return sonde_costs_knows(self->costs, column / 2) ? measured[column] : NAN;
  g_autofree double *values = g_new0(double, (gsize)self->metrics->count * 2);
  fill_measured(self, measured, values);
  sonde_metrics_compute(self->metrics, column / 2, values, self->totals);
  return values[column];
}

// By whether it is a GPU stream: whether any such profile has the metric. The CPU time of a stream
// is not 0, but has no meaning.
static void find_bearers(const SondeSheet *self, guint metric, gboolean *bears) {
  guint count;
  const SondeProfile *profiles = sonde_database_get_profiles(self->costs->tree->database, &count);
  gboolean has_streams = FALSE;
  for (guint i = 0; self->across == SONDE_ACROSS_THREADS && i < count; i++)
    has_streams |= profiles[i].gpu_stream >= 0;
  g_autofree double *totals = has_streams ? g_new0(double, (gsize)count * 2) : NULL;
  if (totals && sonde_costs_add_by_profile(self->costs, 0, sonde_column(metric, SONDE_INCLUSIVE),
                                           &(SondeProfileSum){totals, totals + count}))
    for (guint i = 0; i < count; i++)
      bears[profiles[i].gpu_stream >= 0] |= totals[i] != 0;
  if (!bears[FALSE] && !bears[TRUE])
    bears[FALSE] = bears[TRUE] = TRUE;
}

// Puts one measured column into every `stride`th element of `values`.
static void spread_measured(const SondeSheet *self, const SondeMember *members, guint n_members,
                            guint column, double *values, gsize stride) {
  guint n_profiles;
  const SondeProfile *profiles =
      sonde_database_get_profiles(self->costs->tree->database, &n_profiles);
  gboolean bears[2] = {0};
  find_bearers(self, column / 2, bears);
  g_autofree double *both = g_new0(double, (gsize)n_profiles * 2 + 1);
  SondeProfileSum sum = {both, both + n_profiles};
  gboolean is_known = TRUE;
  guint32 covered_until = 0;
  for (guint i = 0; is_known && i < n_members; i++)
    if (column % 2 == SONDE_INCLUSIVE
            ? sonde_member_adds_inclusive(self->costs->tree, &members[i], &covered_until)
            : sonde_member_adds_exclusive(self->costs->tree, &members[i]))
      is_known = sonde_costs_add_by_profile(self->costs, members[i].node, column, &sum);
  const GArray *places = self->costs->region.profiles;
  for (guint i = 0; i < places->len; i++) {
    guint32 profile = g_array_index(places, guint32, i);
    double value = sum.gains[profile] - sum.losses[profile];
    values[self->unit_by_place[i] * stride] +=
        !is_known || !bears[profiles[profile].gpu_stream >= 0] ? NAN
        : fabs(value) > 1e-12 * sum.gains[profile]             ? value
                                                               : 0;
  }
}

double *sonde_sheet_spread(const SondeSheet *self, const SondeMember *members, guint n_members,
                           guint column) {
  const SondeMetrics *metrics = self->metrics;
  double *results = g_new0(double, self->units->len + 1);
  if (column / 2 < metrics->n_measured) {
    spread_measured(self, members, n_members, column, results, 1);
    return results;
  }
  gsize stride = (gsize)metrics->count * 2;
  g_autofree double *values = g_new0(double, self->units->len *stride + 1);
  const GArray *inputs = metrics->all[column / 2].inputs;
  for (guint i = 0; i < inputs->len * 2; i++) {
    guint input = sonde_column(g_array_index(inputs, guint, i / 2), i % 2);
    if (input / 2 < metrics->n_measured)
      spread_measured(self, members, n_members, input, values + input, stride);
  }
  for (guint unit = 0; unit < self->units->len; unit++) {
    sonde_metrics_compute(metrics, column / 2, values + unit * stride, self->totals);
    results[unit] = values[unit * stride + column];
  }
  return results;
}

void sonde_compute_statistics(const double *values, guint count, double *results) {
  static const char *const functions[] = {"sum", "min", "avg", "max", "stdev"};
  g_autofree double *defined = g_new(double, count + 1);
  guint n_defined = 0;
  for (guint i = 0; i < count; i++)
    if (!isnan(values[i]))
      defined[n_defined++] = values[i];
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
    results[i] = n_defined ? sonde_find_operation(functions[i])->general(defined, n_defined) : NAN;
  double most = results[SONDE_STATISTIC_MAX];
  results[SONDE_STATISTIC_IMBALANCE] = !(most > 0) ? NAN
                                       : results[SONDE_STATISTIC_MIN] == most
                                           ? 0
                                           : (most - results[SONDE_STATISTIC_MEAN]) / most;
}

void sonde_sheet_compute_statistics(const SondeSheet *self, const SondeMember *members,
                                    guint n_members, guint column, double *results) {
  g_autofree double *values = sonde_sheet_spread(self, members, n_members, column);
  sonde_compute_statistics(values, self->units->len, results);
}

char *sonde_sheet_format(const SondeSheet *self, guint column, double value) {
  const SondeMetricInfo *info = &self->metrics->all[sonde_column_get_metric(column)];
  SondeStatistic statistic = sonde_column_get_statistic(column);
  if (isnan(value))
    return g_strdup("");
  if (info->is_percent || statistic == SONDE_STATISTIC_IMBALANCE)
    return sonde_format_percent(value);
  return value == 0 && (info->definition || statistic) ? g_strdup("0")
                                                       : sonde_format_value(value, info->unit);
}

gboolean sonde_sheet_has_units(const SondeSheet *self) {
  return self->units->len && (self->costs->accuracy != SONDE_EXACT ||
                              sonde_database_has_thread_costs(self->costs->tree->database));
}

gboolean sonde_sheet_has_shares(const SondeSheet *self, guint column) {
  const SondeMetricInfo *info = &self->metrics->all[sonde_column_get_metric(column)];
  return info->adds_up && !info->is_percent && !sonde_column_get_statistic(column);
}

double sonde_sheet_get_share(const SondeSheet *self, guint column, double value) {
  return sonde_sheet_has_shares(self, column) && value != 0 && self->totals[column] != 0
             ? value / self->totals[column]
             : NAN;
}

guint sonde_sheet_choose_additive(const SondeSheet *self, guint column) {
  guint metric = sonde_column_get_metric(column);
  const SondeMetricInfo *info = metric < self->metrics->count ? &self->metrics->all[metric] : NULL;
  return info && info->adds_up && info->side < 0 &&
                 self->totals[sonde_column(metric, SONDE_INCLUSIVE)] > 0
             ? metric
             : self->costs->main_metric;
}
