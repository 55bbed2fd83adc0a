#include "scaling.h"

#include "../ranking.h"
#include "query/wording.h"
#include "study.h"

#include <glib/gi18n.h>
#include <math.h>

enum { LOSS_NAME, LOSS_PLACE, LOSS_SMALLEST, LOSS_LARGEST, LOSS_SHARE };

static SondeListing *list_sizes(const GArray *runs, guint n_groups, gboolean is_weak) {
  static const SondeListingColumn columns[] = {
      {"threads", N_("Threads"), SONDE_INDEX_UNIT},
      {"runs", N_("Runs"), SONDE_INDEX_UNIT},
      {"elapsed", N_("Elapsed"), "s"},
      {"speed-up", N_("Speed-up"), SONDE_RATIO_UNIT},
      {"ideal", N_("Ideal"), SONDE_RATIO_UNIT},
      {"efficiency", N_("Efficiency"), SONDE_SHARE_UNIT},
      {"load balance", N_("Load balance"), SONDE_SHARE_UNIT},
      {"communication", N_("Communication"), SONDE_SHARE_UNIT},
      {0}};
  SondeListing *sizes = sonde_listing_new(columns);
  SondeStudyRun first = sonde_study_average(runs, n_groups - 1);
  for (guint group = n_groups; group-- > 0;) {
    SondeStudyRun run = sonde_study_average(runs, group);
    double ideal = run.size / first.size,
           speed_up = first.elapsed / run.elapsed * (is_weak ? ideal : 1);
    *sonde_listing_reach(sizes, sizes->rows->len) =
        (SondeListingRow){{{run.size},
                           {sonde_study_count_group(runs, group)},
                           {run.elapsed},
                           {speed_up},
                           {ideal},
                           {speed_up / ideal},
                           {run.load_balance},
                           {run.communication}}};
  }
  return sizes;
}

static SondeListing *list_losses(SondeSheet *sheet) {
  static const SondeListingColumn columns[] = {{"name", N_("Function")},
                                               {"place", N_("Where")},
                                               {"smallest", N_("Smallest size"), "s"},
                                               {"largest", N_("Largest size"), "s"},
                                               {"loss", N_("Loss"), SONDE_SHARE_UNIT},
                                               {0}};
  SondeListing *losses = sonde_listing_new(columns);
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  for (guint i = 0; i < sonde_tree_count_children(tree, 0); i++) {
    guint32 id = sonde_tree_get_child(tree, 0, i);
    double largest = sonde_tree_get_value(tree, id, sonde_column(0, SONDE_EXCLUSIVE)),
           smallest = sonde_tree_get_value(
               tree, id, sonde_column(sheet->costs->n_metrics - 1, SONDE_EXCLUSIVE));
    if (largest == 0 && smallest == 0)
      continue;
    SondeListingRow *row = sonde_rank_row(losses, tree, id, 0);
    row->cells[LOSS_SMALLEST].number = smallest;
    row->cells[LOSS_LARGEST].number = largest;
    row->cells[LOSS_SHARE].number = (largest - smallest) / sheet->totals[0];
  }
  sonde_listing_sort(losses, LOSS_SHARE, TRUE);
  return losses;
}

static char *dup_verdict(const SondeListing *sizes, const SondeListing *losses) {
  guint last = sizes->rows->len - 1;
  g_autofree char *from = sonde_listing_format(sizes, 0, SONDE_SCALING_SIZE),
                  *to = sonde_listing_format(sizes, last, SONDE_SCALING_SIZE),
                  *speed_up = sonde_listing_format(sizes, last, SONDE_SCALING_SPEED_UP),
                  *efficiency = sonde_listing_format(sizes, last, SONDE_SCALING_EFFICIENCY);
  if (!losses->rows->len ||
      sonde_listing_get(sizes, last)->cells[SONDE_SCALING_EFFICIENCY].number > 0.9)
    return g_strdup_printf(_("From %s to %s threads the speed-up is %s, at %s efficiency."), from,
                           to, speed_up, efficiency);
  if (g_str_equal(sonde_listing_get(losses, 0)->cells[LOSS_NAME].text, SONDE_NOT_RUNNING_NAME))
    return g_strdup_printf(_("From %s to %s threads the speed-up is %s, at %s efficiency; most is "
                             "lost while threads start, end or queue."),
                           from, to, speed_up, efficiency);
  g_autofree char *name = sonde_listing_format(losses, 0, LOSS_NAME);
  return g_strdup_printf(
      _("From %s to %s threads the speed-up is %s, at %s efficiency; most is lost in %s."), from,
      to, speed_up, efficiency, name);
}

void sonde_fill_scaling(SondeOverview *overview, SondeCallTree *tree, gboolean is_weak) {
  g_autoptr(SondeCosts) costs = sonde_costs_new(tree, NULL, NULL, NULL);
  g_autoptr(SondeSheet) sheet = costs ? sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS) : NULL;
  g_autoptr(GArray) runs = sonde_study_list_runs(tree->database);
  if (!sheet)
    return;
  SondeListing *sizes = list_sizes(runs, costs->n_metrics, is_weak), *losses = list_losses(sheet);
  overview->parts[SONDE_OVERVIEW_SCALING] = sizes;
  overview->parts[SONDE_OVERVIEW_LOSSES] = losses;
  overview->verdict = dup_verdict(sizes, losses);
}

char *sonde_scaling_dup_size(const SondeListing *sizes, guint row) {
  guint count = (guint)sonde_listing_get(sizes, row)->cells[SONDE_SCALING_SIZE].number;
  return g_strdup_printf(ngettext("%u thread", "%u threads", count), count);
}

double sonde_scaling_find_top(const SondeListing *sizes, guint first, guint end) {
  double top = 1;
  for (guint row = 0; row < sizes->rows->len; row++)
    for (guint column = first; column < end; column++)
      top = fmax(top, sonde_listing_get(sizes, row)->cells[column].number);
  return top;
}

SondeColour sonde_scaling_get_colour(guint column) {
  static const SondeColour colours[] = {0x3584e4, 0x9a9996, 0x3584e4, 0xe66100, 0x9141ac};
  return colours[column - SONDE_SCALING_SPEED_UP];
}
