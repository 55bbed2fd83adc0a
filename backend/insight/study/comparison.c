#include "comparison.h"

#include "../ranking.h"
#include "hindrance.h"
#include "query/wording.h"
#include "significance.h"
#include "study.h"

#include <glib/gi18n.h>
#include <math.h>

// With one run a side: how much a cost, and an elapsed time, is taken to differ from run to run.
static const double cost_unrest = 0.03, elapsed_unrest = 0.06, start_up_seconds = 0.02;

typedef struct {
  SondeSheet *sheet;
  GArray *runs, *metrics;
  SondeHindrance hindrances[2]; // By group.
} Comparison;

static const SondeStudyRun *get_run(const Comparison *self, guint index) {
  return &g_array_index(self->runs, SondeStudyRun, index);
}

static SondeListing *new_listing(const char *label, const char *unit) {
  return sonde_listing_new((const SondeListingColumn[]){{"name", label},
                                                        {"place", N_("Where")},
                                                        {"base", N_("Base"), unit},
                                                        {"new", N_("New"), unit},
                                                        {"change", N_("Change"), unit, TRUE},
                                                        {"share", N_("By"), SONDE_SHARE_UNIT, TRUE},
                                                        {"verdict"},
                                                        {"", N_("Verdict")},
                                                        {"base inclusive", NULL, unit},
                                                        {"new inclusive", NULL, unit},
                                                        {0}});
}

static void fill_row(SondeListingRow *row, const SondeSeries *sides, gboolean is_significant) {
  static const char *const words[][2] = {
      {"same", N_("Same")}, {"noise", N_("Noise")}, {"less", N_("Less")}, {"more", N_("More")}};
  double base = sides[SONDE_GROUP_BASE].mean, change = sides[SONDE_GROUP_NEW].mean - base;
  guint word = is_significant ? 2 + (change > 0) : change != 0;
  row->cells[SONDE_CHANGE_BASE].number = base;
  row->cells[SONDE_CHANGE_NEW].number = sides[SONDE_GROUP_NEW].mean;
  row->cells[SONDE_CHANGE_AMOUNT].number = change;
  row->cells[SONDE_CHANGE_SHARE].number = base > 0 ? change / base : NAN;
  row->cells[SONDE_CHANGE_VERDICT].text = words[word][0];
  row->cells[SONDE_CHANGE_WORD].text = _(words[word][1]);
}

static const SondeStudyMetric *get_pair(const Comparison *self, guint pair) {
  return &g_array_index(self->metrics, SondeStudyMetric, pair);
}

static gboolean is_time(const Comparison *self, guint pair) {
  return g_str_has_suffix(self->sheet->costs->metrics[2 * (gsize)pair].unit, "s");
}

// Samples fall on a row or not, so its count is binomial. The total is off by one at most.
// A wait is what is left between the work of others, and varies by as much as that does.
static double guess_variance(const Comparison *self, guint pair, const SondeStudyRun *run,
                             double value, double total) {
  double sample = get_pair(self, pair)->sample,
         variance = sample * (sample + (value < total ? value * (1 - value / total) : 0));
  if (value > 0 && is_time(self, pair) && get_pair(self, pair)->is_main == 0)
    variance += pow(cost_unrest * run->size * run->elapsed, 2) + pow(start_up_seconds, 2);
  return variance;
}

static void measure(const Comparison *self, guint pair, const SondeMember *members, guint count,
                    SondeSide side, SondeSeries *sides) {
  for (guint group = 0; group < 2; group++) {
    g_autofree double *values =
        sonde_sheet_spread(self->sheet, members, count, sonde_column(2 * pair + group, side));
    guint n_runs = sonde_study_count_group(self->runs, group);
    double total = self->sheet->totals[sonde_column(2 * pair + group, SONDE_INCLUSIVE)];
    for (guint i = 0; i < self->runs->len; i++)
      if (get_run(self, i)->group == group)
        sonde_series_add(&sides[group], values[i] * n_runs,
                         guess_variance(self, pair, get_run(self, i), values[i] * n_runs, total));
    sides[group].excess =
        is_time(self, pair) ? self->hindrances[group].slowed * sides[group].mean : 0;
  }
}

static gboolean differs(const Comparison *self, guint pair, const SondeSeries *sides) {
  return sonde_is_significant(&sides[SONDE_GROUP_BASE], &sides[SONDE_GROUP_NEW],
                              get_pair(self, pair)->sample > 0 || is_time(self, pair) ? cost_unrest
                                                                                      : 0);
}

static SondeListing *list_changes(const Comparison *self, SondeTree *functions) {
  SondeListing *changes = new_listing(N_("Function"), self->sheet->costs->metrics[0].unit);
  for (guint i = 0; i < sonde_tree_count_children(functions, 0); i++) {
    guint32 id = sonde_tree_get_child(functions, 0, i);
    guint count;
    const SondeMember *members = sonde_tree_get_members(functions, id, &count);
    SondeSeries sides[2] = {0};
    measure(self, 0, members, count, SONDE_EXCLUSIVE, sides);
    SondeListingRow *row = sonde_rank_row(changes, functions, id, 1);
    fill_row(row, sides, differs(self, 0, sides));
    for (guint k = 0; k < 2; k++)
      row->cells[SONDE_CHANGE_WORD + 1 + k].number =
          sonde_tree_get_value(functions, id, sonde_column(!k, SONDE_INCLUSIVE));
    row->weight = fabs(row->cells[SONDE_CHANGE_AMOUNT].number);
  }
  sonde_listing_sort_by_weight(changes);
  return changes;
}

static gboolean is_real(const SondeListingRow *row) {
  return g_strv_contains((const char *[]){"less", "more", NULL},
                         row->cells[SONDE_CHANGE_VERDICT].text);
}

// Runs differ in all functions alike. So with one run a side, a change of the total is also real
// where most of it lies in functions whose own change is.
static gboolean is_explained(const Comparison *self, const SondeListing *changes,
                             const SondeSeries *sides) {
  double real = 0, change = sides[SONDE_GROUP_NEW].mean - sides[SONDE_GROUP_BASE].mean;
  for (guint i = 0; i < changes->rows->len; i++)
    if (is_real(sonde_listing_get(changes, i)))
      real += sonde_listing_get(changes, i)->cells[SONDE_CHANGE_AMOUNT].number;
  return self->runs->len == 2 && real / change > 0.75 && real / change < 1.5 &&
         sides[change > 0 ? SONDE_GROUP_NEW : SONDE_GROUP_BASE].excess < 0.25 * fabs(change);
}

static void add_total(SondeListing *totals, const char *name, const char *unit,
                      const SondeSeries *sides, gboolean is_significant) {
  SondeListingRow *row = sonde_listing_reach(totals, totals->rows->len);
  fill_row(row, sides, is_significant);
  row->cells[SONDE_CHANGE_NAME].text = sonde_listing_take_text(totals, g_strdup(name));
  row->unit = sonde_listing_take_text(totals, g_strdup(unit));
}

static void add_metric_total(const Comparison *self, SondeListing *totals, guint pair,
                             const SondeListing *changes) {
  const SondeMetric *metric = &self->sheet->costs->metrics[2 * (gsize)pair];
  g_autofree char *name =
      g_strndup(metric->name, MAX(strlen(metric->name), strlen(", new")) - strlen(", new"));
  SondeSeries sides[2] = {0};
  measure(self, pair, &(SondeMember){0}, 1, SONDE_INCLUSIVE, sides);
  for (guint group = 0; group < 2 && is_time(self, pair); group++) {
    const SondeHindrance *hindrance = &self->hindrances[group];
    // Of the waits that the queue has caused, CPU time holds only those that spin.
    double spun = fmax(sides[group].mean - sonde_study_average(self->runs, group).useful, 0);
    sides[group].excess += get_pair(self, pair)->is_main == 0 ? hindrance->idle + hindrance->queued
                                                              : fmin(hindrance->idle, spun);
  }
  add_total(totals, name, metric->unit, sides,
            differs(self, pair, sides) || (!pair && is_explained(self, changes, sides)));
}

static void add_elapsed_total(const Comparison *self, SondeListing *totals) {
  SondeSeries sides[2] = {0};
  for (guint i = 0; i < self->runs->len; i++)
    sonde_series_add(&sides[(guint)get_run(self, i)->group], get_run(self, i)->elapsed,
                     pow(start_up_seconds, 2));
  for (guint group = 0; group < 2; group++)
    sides[group].excess = self->hindrances[group].delay;
  add_total(
      totals, _("Elapsed time"), "s", sides,
      sonde_is_significant(&sides[SONDE_GROUP_BASE], &sides[SONDE_GROUP_NEW], elapsed_unrest));
}

static SondeListing *list_totals(const Comparison *self, const SondeListing *changes) {
  SondeListing *totals = new_listing(N_("Total"), "");
  add_metric_total(self, totals, 0, changes);
  add_elapsed_total(self, totals);
  for (guint pair = 1; pair < self->metrics->len; pair++)
    add_metric_total(self, totals, pair, changes);
  return totals;
}

static char *describe_noise(const Comparison *self, const SondeListing *totals) {
  const double noticeable = 0.1;
  const SondeListingRow *elapsed = sonde_listing_get(totals, 1);
  double change = elapsed->cells[SONDE_CHANGE_SHARE].number;
  const SondeHindrance *slower = &self->hindrances[change > 0 ? SONDE_GROUP_NEW : SONDE_GROUP_BASE];
  if (!(fabs(change) > noticeable) ||
      slower->delay < noticeable * elapsed->cells[SONDE_CHANGE_BASE].number)
    return g_strdup_printf(_("%s has not changed by more than noise."),
                           sonde_listing_get(totals, 0)->cells[SONDE_CHANGE_NAME].text);
  g_autofree char *share = sonde_format_percent(fabs(change));
  return g_strdup_printf(change > 0 ? _("Elapsed time has grown by %s, which a busy machine can "
                                        "explain. Repeat the runs to be sure.")
                                    : _("Elapsed time has fallen by %s, which a busy machine can "
                                        "explain. Repeat the runs to be sure."),
                         share);
}

static char *dup_verdict(const Comparison *self, const SondeListing *totals,
                         const SondeListing *changes) {
  guint which = !is_real(sonde_listing_get(totals, 0)) && is_real(sonde_listing_get(totals, 1));
  const SondeListingRow *total = sonde_listing_get(totals, which), *cause = NULL;
  double change = total->cells[SONDE_CHANGE_AMOUNT].number;
  const char *name = total->cells[SONDE_CHANGE_NAME].text;
  if (!is_real(total))
    return describe_noise(self, totals);
  for (guint i = changes->rows->len; !which && i-- > 0;)
    if (is_real(sonde_listing_get(changes, i)) &&
        sonde_listing_get(changes, i)->cells[SONDE_CHANGE_AMOUNT].number * change > 0)
      cause = sonde_listing_get(changes, i);
  g_autofree char *share = sonde_format_percent(fabs(total->cells[SONDE_CHANGE_SHARE].number)),
                  *amount = sonde_format_value(fabs(change), total->unit),
                  *where = cause ? sonde_shorten_name(cause->cells[SONDE_CHANGE_NAME].text) : NULL;
  if (!cause)
    return g_strdup_printf(change > 0 ? _("%s has grown by %s.") : _("%s has fallen by %s."), name,
                           *share ? share : amount);
  return g_strdup_printf(change > 0 ? _("%s has grown by %s, most of all in %s.")
                                    : _("%s has fallen by %s, most of all in %s."),
                         name, *share ? share : amount, where);
}

void sonde_fill_comparison(SondeOverview *overview, SondeCallTree *tree) {
  g_autoptr(SondeCosts) costs = sonde_costs_new(tree, NULL, NULL, NULL);
  g_autoptr(SondeSheet) sheet = costs ? sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS) : NULL;
  g_autoptr(GArray) runs = sonde_study_list_runs(tree->database),
                    metrics = sonde_study_list_metrics(tree->database);
  if (!sheet)
    return;
  g_autoptr(SondeTree) functions = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  Comparison self = {
      sheet, runs, metrics, {sonde_measure_hindrance(costs, 0), sonde_measure_hindrance(costs, 1)}};
  SondeListing *changes = list_changes(&self, functions), *totals = list_totals(&self, changes);
  overview->parts[SONDE_OVERVIEW_CHANGES] = changes;
  overview->parts[SONDE_OVERVIEW_TOTALS] = totals;
  overview->verdict = dup_verdict(&self, totals, changes);
}

int sonde_find_regression(const SondeOverview *overview, double share, gboolean counts_elapsed) {
  for (guint i = 0; i <= (guint)counts_elapsed; i++) {
    const SondeListingRow *row = sonde_listing_get(overview->parts[SONDE_OVERVIEW_TOTALS], i);
    if (is_real(row) &&
        row->cells[SONDE_CHANGE_AMOUNT].number > share * row->cells[SONDE_CHANGE_BASE].number)
      return (int)i;
  }
  return -1;
}
