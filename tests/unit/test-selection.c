#include "fixture.h"

#include <math.h>

static void test_sets(void) {
  static const char *const cases[][2] = {{"0-3,8", "0 1 2 3 8 "},
                                         {" 1 , 4-10:3 ", "1 4 7 10 "},
                                         {"2:9:4", "2 6 "},
                                         {"10:11", "10 11 "},
                                         {"", NULL},
                                         {"3-1", NULL},
                                         {"1,,2", NULL},
                                         {"1-2-3", NULL},
                                         {"1-4:0", NULL},
                                         {"-1", NULL},
                                         {"a", NULL},
                                         {"99999999999999999999", NULL}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SondeSet) set = sonde_set_parse(cases[i][0], NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    for (int number = 0; set && number < 20; number++)
      if (sonde_set_contains(set, number))
        g_string_append_printf(members, "%d ", number);
    g_assert_cmpstr(set ? members->str : NULL, ==, cases[i][1]);
  }
}

static void test_times(void) {
  SondeSelection selection = {0};
  g_assert_true(sonde_selection_parse_time(&selection, " 250 MS : 1.5", NULL));
  g_assert_cmpuint(selection.from_ns, ==, 250000000);
  g_assert_cmpuint(selection.to_ns, ==, 1500000000);
  g_assert_true(sonde_selection_parse_time(&selection, ":2min", NULL));
  g_assert_cmpuint(selection.from_ns, ==, 0);
  g_assert_cmpuint(selection.to_ns, ==, 120000000000);
  static const char *const wrong[] = {"1", "2:1", "1,5:2", "a:b", "-1:2", "nan:1", "1:2:3"};
  for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++)
    g_assert_false(sonde_selection_parse_time(&selection, wrong[i], NULL));
}

static void test_ranks_equal_their_own_run(void) {
  for (guint32 seed = 0; seed < 10; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 100);
    g_autoptr(GPtrArray) odd = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (char **stack = stacks; *stack; stack++)
      if (**stack == '1' || **stack == '3')
        g_ptr_array_add(odd, *stack);
    g_autoptr(SondeDatabase) whole = fixture_build((const char *const *)stacks);
    g_autoptr(SondeDatabase) part = fixture_build((const char *const *)odd->pdata);
    g_auto(SondeSelection) selection = {.ranks = sonde_set_parse("1-3:2", NULL)};
    g_autoptr(SondeCosts) selected = sonde_costs_new_for_database(whole, &selection, NULL);
    g_autoptr(SondeCosts) alone = sonde_costs_new_for_database(part, NULL, NULL);
    g_autoptr(SondeTree) first = fixture_new_tree(selected, SONDE_VIEW_FLAT);
    g_autoptr(SondeTree) second = fixture_new_tree(alone, SONDE_VIEW_FLAT);
    g_autofree char *got = fixture_print(first), *expected = fixture_print(second);
    g_assert_cmpstr(got, ==, expected);
  }
}

static void test_adjoining_times_add_up(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  // Enough for each rank's trace to pass through the builder's spill file.
  g_auto(GStrv) stacks = fixture_make_stacks(random, 20000);
  g_autoptr(SondeDatabase) database = fixture_build((const char *const *)stacks);
  g_autoptr(SondeCosts) whole = sonde_costs_new_for_database(database, NULL, NULL);
  for (int round = 0; round < 5; round++) {
    guint64 cut_ns = (guint64)g_rand_double_range(random, 1, 20e9);
    g_autoptr(SondeCosts) before = sonde_costs_new(
        whole->tree, &(SondeSelection){.has_time = TRUE, .to_ns = cut_ns}, NULL, NULL);
    g_autoptr(SondeCosts) after = sonde_costs_new(
        whole->tree, &(SondeSelection){.has_time = TRUE, .from_ns = cut_ns, .to_ns = G_MAXINT64},
        NULL, NULL);
    // Four ranks, each of which spends a unit in a millisecond.
    g_assert_cmpfloat_with_epsilon(sonde_costs_get_total(before, 0), 4 * (double)cut_ns / 1e6,
                                   1e-6);
    for (guint32 node = 0; node < whole->tree->n_nodes; node++)
      g_assert_cmpfloat_with_epsilon(*sonde_costs_get(before, node) + *sonde_costs_get(after, node),
                                     *sonde_costs_get(whole, node), 1e-6);
  }
}

// A sample of the fixture's lasts a millisecond for each unit of its weight.
static double scan_function(char **stacks, char name, double from_ms, double to_ms) {
  double times_ms[4] = {0}, sum = 0;
  for (; *stacks; stacks++) {
    double *start_ms = &times_ms[**stacks - '0'],
           end_ms = *start_ms + g_ascii_strtod(*stacks + 2, NULL);
    if (strchr(*stacks, name) && !strpbrk(*stacks, "wg") && **stacks != '2')
      sum += MAX(MIN(end_ms, to_ms) - MAX(*start_ms, from_ms), 0);
    *start_ms = end_ms;
  }
  return sum;
}

static void test_ranges_equal_a_plain_scan(void) {
  for (guint32 seed = 0; seed < 30; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 300);
    fixture_add_waits_and_gaps(random, stacks);
    g_autoptr(SondeDatabase) database = fixture_build((const char *const *)stacks);
    guint64 from_ns = g_rand_int_range(random, 0, 300000000),
            to_ns = from_ns + 1 + (g_rand_int(random) >> (3 + seed % 16));
    g_auto(SondeSelection) selection = {sonde_set_parse("0,1,3", NULL), .has_time = TRUE,
                                        .from_ns = from_ns, .to_ns = to_ns};
    g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(database, &selection, NULL);
    g_autoptr(SondeTree) tree = fixture_new_tree(costs, SONDE_VIEW_FUNCTIONS);
    g_assert_cmpint(costs->accuracy, ==, SONDE_EXACT);
    for (const char *name = "abcde"; *name; name++) {
      double got = 0;
      for (guint i = 0; i < sonde_tree_count_children(tree, 0); i++)
        if (*sonde_tree_get_row(tree, sonde_tree_get_child(tree, 0, i)).scope->name == *name)
          got += sonde_tree_get_value(tree, sonde_tree_get_child(tree, 0, i), SONDE_INCLUSIVE);
      g_assert_cmpfloat_with_epsilon(
          got, scan_function(stacks, *name, (double)from_ns / 1e6, (double)to_ns / 1e6), 1e-9);
    }
  }
}

static void test_foreign_ranges_are_estimates(void) {
  const char *const stacks[] = {"0 4 main f", "0 1w main io", "0 6 main g", "0 10 main f", NULL};
  g_autoptr(SondeDatabase) database = fixture_build_foreign(stacks);
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(
      database, &(SondeSelection){.has_time = TRUE, .from_ns = 2000000, .to_ns = 8000000}, NULL);
  g_autoptr(SondeTree) tree = fixture_new_tree(costs, SONDE_VIEW_FUNCTIONS);
  g_autofree char *printed = fixture_print(tree), *caveat = sonde_costs_dup_caveat(costs);
  g_assert_cmpstr(printed, ==, "g 3 3\nf 2 2\nmain 5 0\n");
  // Here that metric has no unit, so nothing says that it follows the clock.
  g_assert_cmpstr(
      caveat, ==,
      "These costs are estimated from the trace. It has no time information for: Wait time.");
  g_assert_true(isnan(sonde_tree_get_value(tree, 0, sonde_column(1, SONDE_INCLUSIVE))));
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/selection/sets", test_sets);
  g_test_add_func("/selection/times", test_times);
  g_test_add_func("/selection/ranks-equal-their-own-run", test_ranks_equal_their_own_run);
  g_test_add_func("/selection/adjoining-times-add-up", test_adjoining_times_add_up);
  g_test_add_func("/selection/ranges-equal-a-plain-scan", test_ranges_equal_a_plain_scan);
  g_test_add_func("/selection/foreign-ranges-are-estimates", test_foreign_ranges_are_estimates);
  return g_test_run();
}
