#include "fixture.h"

#include "query/filter.h"
#include "query/plot.h"

#include <math.h>

enum { N_RANKS = 4 };

static void test_statistics_count_zeros(void) {
  g_autoptr(SondeCosts) costs =
      fixture_new_costs((const char *[]){"0 2 f", "1 6 f", "2 1 g", NULL});
  g_autoptr(SondeTree) tree = fixture_new_tree(costs, SONDE_VIEW_FUNCTIONS);
  const double expected[] = {8, 0, 2, 6, sqrt(6), 4.0 / 6};
  for (SondeStatistic statistic = 0; statistic < SONDE_N_STATISTICS; statistic++)
    g_assert_cmpfloat_with_epsilon(
        sonde_tree_get_value(tree, sonde_tree_get_child(tree, 0, 0),
                             sonde_column_with(SONDE_EXCLUSIVE, statistic)),
        expected[statistic], 1e-12);
}

// A script without a rank counts as rank 0, so that is still the only one.
static void test_one_rank_and_its_launcher(void) {
  g_autofree char *folder = fixture_make_folder();
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  guint32 metric = sonde_builder_add_metric(builder, "CPU time", "s", 1),
          entry = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
  const SondeProfile threads[] = {{0, -1, 0, -1}, {0, 0, 0, -1}, {0, 0, 1, -1}};
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++) {
    SondeProfileBuilder *profile = sonde_builder_begin_profile(builder, &threads[i]);
    sonde_profile_builder_add_cost(profile, entry, metric, 1);
    sonde_builder_end_profile(builder, profile);
  }
  g_autoptr(SondeDatabase) database = fixture_finish(builder, folder);
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(database, NULL, NULL);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_assert_cmpuint(sheet->units->len, ==, G_N_ELEMENTS(threads));
}

static void test_deferred_statistics(void) {
  g_autoptr(SondeCosts) costs =
      fixture_new_costs((const char *[]){"0 4 f", "1 4 f", "2 5 g", NULL});
  g_autoptr(SondeTree) tree = fixture_new_tree(costs, SONDE_VIEW_FUNCTIONS);
  guint column = sonde_column_with(SONDE_EXCLUSIVE, SONDE_STATISTIC_MAX);
  sonde_tree_sort(tree, column, TRUE);
  for (int round = 0; round < 2; round++) {
    sonde_tree_defer_statistics(tree);
    g_assert_true(isnan(sonde_tree_get_value(tree, sonde_tree_get_child(tree, 0, 0), column)));
    g_autoptr(SondeStatisticsOrder) order = sonde_tree_take_order(tree);
    g_assert_cmpuint(order->items->len, ==, 2);
    sonde_statistics_order_fill(order, NULL);
    // The first order is given up.
    if (round)
      g_assert_true(sonde_tree_accept_order(tree, order));
  }
  g_assert_cmpfloat(sonde_tree_get_value(tree, sonde_tree_get_child(tree, 0, 0), column), ==, 5);
  g_assert_null(sonde_tree_take_order(tree));
}

static void test_plots(void) {
  static const char *const expected[] = {"0:10 1:0 2:3 3:9 ", "1:0 2:3 3:9 0:10 ",
                                         "0:1 2.00 s:1 4.00 s:0 6.00 s:0 8.00 s:2 "};
  g_autoptr(SondeCosts) costs =
      fixture_new_costs((const char *[]){"0 10 f", "2 3 f", "3 9 g", NULL});
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  for (SondePlotKind kind = 0; kind <= SONDE_PLOT_HISTOGRAM; kind++) {
    g_autoptr(SondePlot) plot = sonde_plot_new(sheet, &(SondeMember){0}, 1, SONDE_INCLUSIVE, kind);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < plot->bars->len; i++) {
      g_autofree char *label = sonde_plot_dup_label(plot, i, TRUE);
      g_string_append_printf(text, "%s:%g ", label, g_array_index(plot->bars, SondeBar, i).height);
    }
    g_assert_cmpstr(text->str, ==, expected[kind]);
  }
}

typedef struct {
  SondeTree *all, *ranks[N_RANKS];
} Check;

static gboolean check_row(guint32 row, gpointer data) {
  const Check *check = data;
  const SondeSheet *sheet = sonde_tree_get_sheet(check->all);
  // Among functions, an entry is listed only by the ranks on which it has a cost of its own.
  SondeView view = sonde_tree_get_view(check->all);
  SondeRow shown = sonde_tree_get_row(check->all, row);
  if (shown.kind == SONDE_KIND_ENTRY && shown.depth == 1 && view != SONDE_VIEW_TOP_DOWN &&
      view != SONDE_VIEW_CALLEES)
    return FALSE;
  for (guint column = 0; column < sheet->metrics->count * 2; column++) {
    guint count;
    const SondeMember *members = sonde_tree_get_members(check->all, row, &count);
    g_autofree double *values = sonde_sheet_spread(sheet, members, count, column);
    for (guint rank = 0; rank < N_RANKS; rank++) {
      SondeTree *alone = check->ranks[rank];
      guint32 same = sonde_tree_find_counterpart(alone, check->all, row, NULL);
      gboolean is_there =
          sonde_tree_get_row(alone, same).depth == sonde_tree_get_row(check->all, row).depth;
      g_assert_cmpfloat_with_epsilon(
          values[rank], is_there ? sonde_tree_get_value(alone, same, column) : 0, 1e-9);
    }
  }
  return TRUE;
}

static SondeTree *new_tree(SondeCallTree *calls, SondeMetrics *metrics,
                           const SondeSelection *selection, SondeView view) {
  g_autoptr(SondeCosts) costs = sonde_costs_new(calls, selection, NULL, NULL);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, metrics, SONDE_ACROSS_RANKS);
  return sonde_tree_new(sheet, view);
}

// In every view, under filters and ranges of time, and for a derived metric.
static void test_each_rank_equals_its_own_tree(void) {
  for (guint32 seed = 0; seed < 48; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 60);
    g_autoptr(SondeDatabase) database =
        (seed % 5 ? fixture_build : fixture_build_foreign)((const char *const *)stacks);
    g_autoptr(SondeCallTree) whole = sonde_call_tree_new(database);
    g_autoptr(GArray) filters = sonde_filters_new();
    if (seed % 4)
      sonde_filters_add(filters, seed % 7 ? "c" : "loop*", seed % 4, NULL);
    g_autoptr(SondeCallTree) calls = sonde_filter_call_tree(whole, filters, FALSE, NULL);
    g_autoptr(GPtrArray) definitions = sonde_definitions_new();
    g_ptr_array_add(definitions, sonde_definition_copy(&(SondeDefinition){"d", "$0 * $1", ""}));
    g_autoptr(SondeMetrics) metrics = sonde_metrics_new(database, definitions);
    for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_CALLEES; view++) {
      SondeSelection selection = {.has_time = seed % 3 == 0, .from_ns = 7500000, .to_ns = 52300000};
      Check check = {new_tree(calls, metrics, &selection, view)};
      for (guint rank = 0; rank < N_RANKS; rank++) {
        g_autoptr(SondeSet) set = sonde_set_parse((char[]){(char)('0' + rank), 0}, NULL);
        selection.ranks = set;
        check.ranks[rank] = new_tree(calls, metrics, &selection, view);
      }
      sonde_tree_walk(check.all, 0, check_row, &check);
      sonde_tree_free(check.all);
      for (guint rank = 0; rank < N_RANKS; rank++)
        sonde_tree_free(check.ranks[rank]);
    }
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/spread/statistics-count-zeros", test_statistics_count_zeros);
  g_test_add_func("/spread/deferred-statistics", test_deferred_statistics);
  g_test_add_func("/spread/one-rank-and-its-launcher", test_one_rank_and_its_launcher);
  g_test_add_func("/spread/plots", test_plots);
  g_test_add_func("/spread/each-rank-equals-its-own-tree", test_each_rank_equals_its_own_tree);
  return g_test_run();
}
