#include "fixture.h"

#include "query/filter.h"
#include "query/pattern.h"

static SondeCosts *filter(SondeCosts *whole, const char *text, SondeHiding hiding) {
  g_autoptr(GArray) filters = sonde_filters_new();
  g_assert_true(sonde_filters_add(filters, text, hiding, NULL));
  g_autoptr(SondeCallTree) tree = sonde_filter_call_tree(whole->tree, filters, FALSE, NULL);
  return sonde_costs_new_for_tree(whole, tree);
}

static void assert_filtered(const char *text, SondeHiding hiding, const char *expected) {
  g_autoptr(SondeCosts) whole =
      fixture_new_costs((const char *[]){"0 1 main :1 f @5 :6", "0 2 main :1 f :7 g :8", NULL});
  g_autoptr(SondeCosts) costs = filter(whole, text, hiding);
  g_autoptr(SondeTree) tree = fixture_new_tree(costs, SONDE_VIEW_TOP_DOWN);
  g_autofree char *printed = fixture_print(tree);
  g_assert_cmpstr(printed, ==, expected);
}

static void test_three_ways_to_hide(void) {
  assert_filtered("f", SONDE_HIDE_SELF,
                  "main thread 3 0\n main 3 1\n  g 2 2\n   app.c:8 2 2\n  app.c:1 1 1\n");
  assert_filtered(" F ", SONDE_HIDE_DESCENDANTS, "main thread 3 0\n main 3 0\n  f 3 3\n");
  assert_filtered("/^f/", SONDE_HIDE_BOTH, "main thread 3 0\n main 3 3\n  app.c:1 3 3\n");
  assert_filtered("module:app", SONDE_HIDE_SELF, "main thread 3 3\n");
  assert_filtered("*", SONDE_HIDE_BOTH, "main thread 3 3\n");
}

static void test_patterns(void) {
  static const struct {
    const char *pattern, *name;
    gboolean is_whole, is_part;
  } cases[] = {{"solve", "solve(int)", TRUE, TRUE},         {"solve", "solver", FALSE, TRUE},
               {"mpi_*", "MPI_Send", TRUE, TRUE},           {"a.c", "abc", FALSE, FALSE},
               {"libm", "libm.so.6", TRUE, TRUE},           {"libm", "libmpi.so.40", FALSE, TRUE},
               {"f?o", "foo [libfoo.so]", TRUE, TRUE},      {"/^a+$/", "aaa", TRUE, TRUE},
               {"operator[]", "v::operator[]", FALSE, TRUE}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GRegex) whole = sonde_pattern_compile(cases[i].pattern, SONDE_MATCH_NAME, NULL);
    g_autoptr(GRegex) part = sonde_pattern_compile(cases[i].pattern, SONDE_MATCH_PART, NULL);
    g_assert_cmpint(sonde_pattern_matches(whole, cases[i].name), ==, cases[i].is_whole);
    g_assert_cmpint(sonde_pattern_matches(part, cases[i].name), ==, cases[i].is_part);
  }
  g_assert_null(sonde_pattern_compile("/(/", SONDE_MATCH_PART, NULL));
  g_autofree char *quoted = sonde_pattern_quote("f(int*)");
  g_autoptr(GRegex) exact = sonde_pattern_compile(quoted, SONDE_MATCH_NAME, NULL);
  g_assert_true(sonde_pattern_matches(exact, "f(int*)"));
  g_assert_false(sonde_pattern_matches(exact, "f(int, int)"));
}

// Does to one stack's text what the filter should do. A hidden function takes its loops and lines
// along.
static char *filter_by_hand(const char *stack, char name, SondeHiding hiding) {
  g_auto(GStrv) words = g_strsplit(stack, " ", -1);
  GString *text = g_string_new(NULL);
  gboolean is_in_hidden = FALSE;
  for (guint i = 0; words[i]; i++) {
    gboolean is_function = i > 1 && !strchr("@:", *words[i]),
             matches = is_function && strchr(words[i], name);
    is_in_hidden = is_function ? matches && hiding & SONDE_HIDE_SELF : is_in_hidden;
    if (!is_in_hidden)
      g_string_append_printf(text, "%s%s", i ? " " : "", words[i]);
    if (matches && hiding & SONDE_HIDE_DESCENDANTS)
      break;
  }
  return g_string_free(text, FALSE);
}

static gboolean check_row(guint32 row, gpointer tree) {
  double inclusive = sonde_tree_get_value(tree, row, SONDE_INCLUSIVE);
  g_assert_cmpfloat(
      inclusive, <=,
      sonde_tree_get_value(tree, sonde_tree_get_row(tree, row).parent, SONDE_INCLUSIVE));
  g_assert_cmpfloat(sonde_tree_get_value(tree, row, SONDE_EXCLUSIVE), <=, inclusive);
  return TRUE;
}

static int compare_lines(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

// The order of rows that tie depends on the order in which their scopes were met.
static char *print_sorted(SondeTree *tree) {
  g_autofree char *printed = fixture_print(tree);
  g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
  qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
  return g_strjoinv("\n", lines);
}

static void test_equal_to_a_run_without(void) {
  for (guint32 seed = 0; seed < 45; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 5 + seed * 4);
    g_autoptr(GPtrArray) by_hand = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    SondeHiding hiding = SONDE_HIDE_SELF + seed % 3;
    for (char **stack = stacks; *stack; stack++)
      g_ptr_array_add(by_hand, filter_by_hand(*stack, 'b', hiding));
    g_autoptr(SondeCosts) whole = fixture_new_costs((const char *const *)stacks);
    g_autoptr(SondeCosts) filtered = filter(whole, "b", hiding);
    g_autoptr(SondeCosts) expected = fixture_new_costs((const char *const *)by_hand->pdata);
    g_assert_cmpfloat(sonde_costs_get_total(filtered, 0), ==, sonde_costs_get_total(whole, 0));
    for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_CALLEES; view++) {
      g_autoptr(SondeTree) first = fixture_new_tree(filtered, view),
                           second = fixture_new_tree(expected, view);
      sonde_tree_walk(first, 0, check_row, first);
      g_autofree char *got = print_sorted(first), *wanted = print_sorted(second);
      g_assert_cmpstr(got, ==, wanted);
    }
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/filters/three-ways-to-hide", test_three_ways_to_hide);
  g_test_add_func("/filters/patterns", test_patterns);
  g_test_add_func("/filters/equal-to-a-run-without", test_equal_to_a_run_without);
  return g_test_run();
}
