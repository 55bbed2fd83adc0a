#include "comparison.h"

#include "../ranking.h"
#include "query/wording.h"
#include "significance.h"
#include "study.h"

#include <glib/gi18n.h>
#include <math.h>

// With one run a side: how much a cost, and an elapsed time, is taken to differ from run to run.
static const double cost_unrest = 0.03, elapsed_unrest = 0.06, start_up_seconds = 0.02;

typedef struct {
  SondeSheet *sheet;
  GArray *runs;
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

// Samples fall on a row or not, so its count is binomial. The total is off by one at most.
static void measure(const Comparison *self, const SondeMember *members, guint count, SondeSide side,
                    SondeSeries *sides) {
  for (guint group = 0; group < 2; group++) {
    g_autofree double *values =
        sonde_sheet_spread(self->sheet, members, count, sonde_column(group, side));
    guint n_runs = sonde_study_count_group(self->runs, group);
    for (guint i = 0; i < self->runs->len; i++) {
      double value = values[i] * n_runs, sample = get_run(self, i)->sample,
             total = self->sheet->totals[sonde_column(group, SONDE_INCLUSIVE)];
      if (get_run(self, i)->group == group)
        sonde_series_add(&sides[group], value,
                         sample * (sample + (value < total ? value * (1 - value / total) : 0)));
    }
  }
}

static double get_unrest(const Comparison *self) {
  return get_run(self, 0)->sample > 0 ? cost_unrest : 0;
}

static SondeListing *list_changes(const Comparison *self, SondeTree *functions) {
  SondeListing *changes = new_listing(N_("Function"), self->sheet->costs->metrics[0].unit);
  for (guint i = 0; i < sonde_tree_count_children(functions, 0); i++) {
    guint32 id = sonde_tree_get_child(functions, 0, i);
    guint count;
    const SondeMember *members = sonde_tree_get_members(functions, id, &count);
    SondeSeries sides[2] = {0};
    measure(self, members, count, SONDE_EXCLUSIVE, sides);
    SondeListingRow *row = sonde_rank_row(changes, functions, id, 1);
    fill_row(
        row, sides,
        sonde_is_significant(&sides[SONDE_GROUP_BASE], &sides[SONDE_GROUP_NEW], get_unrest(self)));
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

// A machine that is slower today slows all functions alike. So with one run a side, a change of
// the total is also real where most of it lies in functions whose own change is.
static gboolean is_explained(const Comparison *self, const SondeListing *changes, double change) {
  double real = 0;
  for (guint i = 0; i < changes->rows->len; i++)
    if (is_real(sonde_listing_get(changes, i)))
      real += sonde_listing_get(changes, i)->cells[SONDE_CHANGE_AMOUNT].number;
  return self->runs->len == 2 && real / change > 0.75 && real / change < 1.5;
}

static SondeListing *list_totals(const Comparison *self, const SondeListing *changes) {
  const SondeMetric *metric = self->sheet->costs->metrics;
  SondeListing *totals = new_listing(N_("Total"), "");
  SondeSeries costs[2] = {0}, times[2] = {0};
  measure(self, &(SondeMember){0}, 1, SONDE_INCLUSIVE, costs);
  for (guint i = 0; i < self->runs->len; i++)
    sonde_series_add(&times[(guint)get_run(self, i)->group], get_run(self, i)->elapsed,
                     pow(start_up_seconds, 2));
  const SondeSeries *base = &costs[SONDE_GROUP_BASE], *new = &costs[SONDE_GROUP_NEW];
  SondeListingRow *row = sonde_listing_reach(totals, 0);
  fill_row(row, costs,
           sonde_is_significant(base, new, get_unrest(self)) ||
               is_explained(self, changes, new->mean - base->mean));
  row->cells[SONDE_CHANGE_NAME].text = sonde_listing_take_text(
      totals,
      g_strndup(metric->name, MAX(strlen(metric->name), strlen(", new")) - strlen(", new")));
  row->unit = sonde_listing_take_text(totals, g_strdup(metric->unit));
  row = sonde_listing_reach(totals, 1);
  fill_row(row, times,
           sonde_is_significant(&times[SONDE_GROUP_BASE], &times[SONDE_GROUP_NEW], elapsed_unrest));
  row->cells[SONDE_CHANGE_NAME].text = _("Elapsed time");
  row->unit = "s";
  return totals;
}

static char *dup_verdict(const SondeListing *totals, const SondeListing *changes) {
  guint which = !is_real(sonde_listing_get(totals, 0)) && is_real(sonde_listing_get(totals, 1));
  const SondeListingRow *total = sonde_listing_get(totals, which), *cause = NULL;
  double change = total->cells[SONDE_CHANGE_AMOUNT].number;
  const char *name = total->cells[SONDE_CHANGE_NAME].text;
  if (!is_real(total))
    return g_strdup_printf(_("%s has not changed by more than noise."), name);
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
  g_autoptr(GArray) runs = sonde_study_list_runs(tree->database);
  if (!sheet)
    return;
  g_autoptr(SondeTree) functions = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  Comparison self = {sheet, runs};
  SondeListing *changes = list_changes(&self, functions), *totals = list_totals(&self, changes);
  overview->parts[SONDE_OVERVIEW_CHANGES] = changes;
  overview->parts[SONDE_OVERVIEW_TOTALS] = totals;
  overview->verdict = dup_verdict(totals, changes);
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
