#include "fixture.h"

#include "query/search.h"

static const char *const example[] = {"0 8 main f g", "0 4 main f h", "1 2 main k g", "1 1 other",
                                      NULL};

typedef struct {
  SondeOutline *outline;
  GString *text;
} Printer;

static gboolean print_row(guint32 row, gpointer data) {
  const Printer *printer = data;
  g_string_append_printf(
      printer->text, "%u%s ", sonde_outline_get_level(printer->outline, row),
      sonde_tree_get_row(sonde_outline_get_tree(printer->outline), row).scope->name);
  return TRUE;
}

static void assert_shown(SondeOutline *outline, const char *expected) {
  g_autoptr(GString) text = g_string_new(NULL);
  sonde_outline_walk(outline, 0, print_row, &(Printer){outline, text});
  g_assert_cmpstr(text->str, ==, expected);
}

static GArray *search(SondeOutline *outline, const char *text) {
  g_autoptr(GRegex) pattern = sonde_pattern_compile(text, SONDE_MATCH_NAME, NULL);
  g_autofree guint8 *matches =
      sonde_match_scopes(sonde_tree_get_costs(sonde_outline_get_tree(outline))->tree, pattern);
  return sonde_outline_search(outline, matches, G_MAXUINT);
}

static guint32 find(SondeOutline *outline, const char *text) {
  g_autoptr(GArray) rows = search(outline, text);
  g_assert_cmpuint(rows->len, >, 0);
  return g_array_index(rows, guint32, 0);
}

static void test_zoom_and_flatten(void) {
  g_autoptr(SondeCosts) costs = fixture_new_costs(example);
  g_autoptr(SondeOutline) outline = sonde_outline_new(fixture_new_tree(costs, SONDE_VIEW_TOP_DOWN));
  sonde_outline_reveal(outline, find(outline, "h"));
  assert_shown(outline, "0main thread 1main 2f 3g 3h 2k 1other ");
  guint32 other = find(outline, "other"), main = find(outline, "main");
  sonde_outline_set_flattening(outline, 3);
  assert_shown(outline, "0g 0h 0g 0other ");
  g_assert_false(sonde_outline_can_flatten(outline));
  g_assert_cmpuint(sonde_outline_find_shown(outline, main), ==, 0);
  sonde_outline_zoom_in(outline, main);
  assert_shown(outline, "0main 1f 2g 2h 1k ");
  g_assert_cmpuint(sonde_outline_find_shown(outline, other), ==, 0);
  sonde_outline_zoom_out(outline);
  assert_shown(outline, "0g 0h 0g 0other ");
}

static void test_state_outlasts_a_selection(void) {
  g_autoptr(SondeCosts) costs = fixture_new_costs(example);
  g_auto(SondeSelection) selection = {sonde_set_parse("1", NULL)};
  g_autoptr(SondeCosts) selected = sonde_costs_new(costs->tree, &selection, NULL, NULL);
  g_autoptr(SondeOutline) before = sonde_outline_new(fixture_new_tree(costs, SONDE_VIEW_TOP_DOWN));
  g_autoptr(SondeOutline) after =
      sonde_outline_new(fixture_new_tree(selected, SONDE_VIEW_TOP_DOWN));
  sonde_outline_zoom_in(before, find(before, "main"));
  sonde_outline_set_expanded(before, find(before, "k"), TRUE);
  g_assert_cmpuint(sonde_outline_follow(after, before, find(before, "h")), ==, find(after, "main"));
  assert_shown(after, "0main 1k 2g ");
}

typedef struct {
  SondeTree *tree;
  const char *name;
  GArray *rows;
} Scan;

static gboolean scan_row(guint32 row, gpointer data) {
  const Scan *scan = data;
  if (g_str_equal(sonde_tree_get_row(scan->tree, row).scope->name, scan->name))
    g_array_append_val(scan->rows, row);
  return TRUE;
}

static int compare_rows(gconstpointer a, gconstpointer b) {
  return *(const int *)a - *(const int *)b;
}

static void test_search_equals_a_whole_walk(void) {
  static const char *const names[] = {"c", "app.c:2", "loop at app.c:20"};
  for (guint32 seed = 0; seed < 36; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 3 + seed * 3);
    g_autoptr(SondeCosts) costs = fixture_new_costs((const char *const *)stacks);
    for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_CALLEES; view++) {
      g_autoptr(SondeOutline) outline = sonde_outline_new(fixture_new_tree(costs, view));
      g_autoptr(GArray) found = search(outline, names[seed % 3]),
                        expected = g_array_new(FALSE, FALSE, sizeof(guint32));
      sonde_tree_walk(sonde_outline_get_tree(outline), 0, scan_row,
                      &(Scan){sonde_outline_get_tree(outline), names[seed % 3], expected});
      if (view == SONDE_VIEW_BOTTOM_UP) {
        g_array_sort(found, compare_rows);
        g_array_sort(expected, compare_rows);
      }
      g_assert_cmpmem(found->data, found->len * sizeof(guint32), expected->data,
                      expected->len * sizeof(guint32));
    }
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/outline/zoom-and-flatten", test_zoom_and_flatten);
  g_test_add_func("/outline/state-outlasts-a-selection", test_state_outlasts_a_selection);
  g_test_add_func("/outline/search-equals-a-whole-walk", test_search_equals_a_whole_walk);
  return g_test_run();
}
