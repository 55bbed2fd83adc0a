#include "fixture.h"

#include "query/export.h"
#include "query/flame.h"
#include "query/line-costs.h"
#include "query/search.h"

#include <stdlib.h>

static const char *const example[] = {"0 1 main :1",
                                      "0 2 main @10 :2",
                                      "0 4 main @10 @20 :3",
                                      "1 8 main @10 :2 ~kernel :4",
                                      "1 16 main :5 walk :6 walk :7",
                                      "1 32 main :5 walk :7",
                                      "2 64",
                                      NULL};

static SondeTree *make_tree(const char *const *stacks, SondeView view) {
  g_autoptr(SondeCosts) costs = fixture_new_costs(stacks);
  return fixture_new_tree(costs, view);
}

static void assert_view(SondeView view, const char *expected) {
  g_autoptr(SondeTree) tree = make_tree(example, view);
  g_autofree char *printed = fixture_print(tree);
  g_assert_cmpstr(printed, ==, expected);
}

static void test_top_down(void) {
  assert_view(SONDE_VIEW_TOP_DOWN, "main thread 127 64\n"
                                   " main 63 7\n"
                                   "  walk 48 32\n"
                                   "   app.c:7 32 32\n"
                                   "   walk 16 16\n"
                                   "    app.c:7 16 16\n"
                                   "  loop at app.c:10 14 2\n"
                                   "   ~kernel 8 8\n"
                                   "    app.c:4 8 8\n"
                                   "   loop at app.c:20 4 4\n"
                                   "    app.c:3 4 4\n"
                                   "   app.c:2 2 2\n"
                                   "  app.c:1 1 1\n");
}

static void test_bottom_up(void) {
  assert_view(SONDE_VIEW_BOTTOM_UP, "main thread 127 64\n"
                                    "walk 48 48\n"
                                    " main 48 32\n"
                                    "  main thread 48 32\n"
                                    " walk 16 16\n"
                                    "  main 16 16\n"
                                    "   main thread 16 16\n"
                                    "~kernel 8 8\n"
                                    " main 8 8\n"
                                    "  main thread 8 8\n"
                                    "main 63 7\n"
                                    " main thread 63 7\n");
}

static void test_flat(void) {
  assert_view(SONDE_VIEW_FLAT, "main thread 127 64\n"
                               "app 63 63\n"
                               " app.c 63 63\n"
                               "  main 63 7\n"
                               "   app.c:5 48 0\n"
                               "   loop at app.c:10 14 2\n"
                               "    app.c:2 10 2\n"
                               "    loop at app.c:20 4 4\n"
                               "     app.c:3 4 4\n"
                               "   app.c:1 1 1\n"
                               "  walk 48 48\n"
                               "   app.c:7 48 48\n"
                               "   app.c:6 16 0\n"
                               "  ~kernel 8 8\n"
                               "   app.c:4 8 8\n");
}

static void test_neighbours(void) {
  g_autoptr(SondeTree) all = make_tree(example, SONDE_VIEW_FUNCTIONS);
  const SondeScope *walk = sonde_tree_get_row(all, sonde_tree_get_child(all, 0, 1)).scope;
  g_autoptr(SondeTree) callers =
      sonde_tree_new_around(sonde_tree_get_sheet(all), SONDE_VIEW_CALLERS, walk);
  g_autoptr(SondeTree) callees =
      sonde_tree_new_around(sonde_tree_get_sheet(all), SONDE_VIEW_CALLEES, walk);
  g_autofree char *up = fixture_print(callers), *down = fixture_print(callees);
  g_assert_cmpstr(up, ==,
                  "main 48 32\n main thread 48 32\nwalk 16 16\n main 16 16\n  main thread 16 16\n");
  g_assert_cmpstr(down, ==, "walk 16 16\n");
}

static void test_flame(void) {
  g_autoptr(SondeTree) tree = make_tree(example, SONDE_VIEW_CALLEES);
  g_autoptr(GArray) boxes = sonde_lay_out_flame(tree, 0, 0, 10.0 / 127);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < boxes->len; i++) {
    const SondeFlameBox *box = &g_array_index(boxes, SondeFlameBox, i);
    g_string_append_printf(text, "%u %s %g-%g,", box->level,
                           sonde_tree_get_row(tree, box->row).scope->name, box->left * 127,
                           box->right * 127);
  }
  g_assert_cmpstr(text->str, ==,
                  "0  0-127,1 main thread 0-127,2 main 0-63,3 walk 0-48,4 walk 0-16,");
}

// Line 2 gets the code that was inlined on it, and recursion counts once in line 6.
static void test_line_costs(void) {
  const char *const stacks[] = {"0 1 main :2", "0 2 main :2 ~a :3 ~b :2",
                                "0 4 main :2 f :6 f :6 f :7", NULL};
  g_autoptr(SondeTree) tree = make_tree(stacks, SONDE_VIEW_FLAT);
  g_autoptr(GArray) costs = sonde_list_line_costs(sonde_tree_get_sheet(tree), 1, 0);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < costs->len; i++) {
    const SondeLineCost *cost = &g_array_index(costs, SondeLineCost, i);
    g_string_append_printf(text, "%u: %g %g, ", cost->line, cost->total, cost->own);
  }
  g_assert_cmpstr(text->str, ==, "2: 7 3, 3: 2 2, 6: 4 0, 7: 4 4, ");
}

static char *export_whole(SondeOutline *outline) {
  g_autoptr(GArray) columns =
      sonde_metrics_list_columns(sonde_tree_get_sheet(sonde_outline_get_tree(outline))->metrics, 0);
  sonde_outline_show_levels(outline, G_MAXUINT);
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  sonde_export_outline(outline, columns, SONDE_RECORDS_CSV, NULL, stream);
  fclose(stream);
  return text;
}

// An export forgets the rows that it makes, but none that were there.
static void test_export_of_rows_not_yet_made(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  g_auto(GStrv) stacks = fixture_make_stacks(random, 2000);
  for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_CALLEES; view++) {
    SondeTree *tree = make_tree((const char *const *)stacks, view);
    g_free(fixture_print(tree));
    g_autoptr(SondeOutline) made = sonde_outline_new(tree);
    g_autoptr(SondeOutline) fresh =
        sonde_outline_new(sonde_tree_new(sonde_tree_get_sheet(tree), view));
    for (guint flattening = 0; flattening < 3; flattening++) {
      sonde_outline_set_flattening(made, flattening);
      sonde_outline_set_flattening(fresh, flattening);
      g_autofree char *expected = export_whole(made), *found = export_whole(fresh);
      g_assert_cmpstr(found, ==, expected);
    }
  }
}

static void test_sorting(void) {
  g_autoptr(SondeTree) tree = make_tree(example, SONDE_VIEW_FUNCTIONS);
  sonde_tree_sort(tree, SONDE_INCLUSIVE, FALSE);
  g_autofree char *rising = fixture_print(tree);
  g_assert_cmpstr(rising, ==, "~kernel 8 8\nwalk 48 48\nmain 63 7\nmain thread 127 64\n");
  sonde_tree_sort(tree, SONDE_COLUMN_NAME, TRUE);
  g_autofree char *named = fixture_print(tree);
  g_assert_cmpstr(named, ==, "walk 48 48\nmain thread 127 64\nmain 63 7\n~kernel 8 8\n");
}

static void test_hot_path(void) {
  const char *const stacks[] = {"0 4 main :1 f @10 :2", "0 4 main :1 f @10 :3",
                                "0 3 main :1 f @10 :4", "0 5 main :2 g", NULL};
  g_autoptr(SondeTree) tree = make_tree(stacks, SONDE_VIEW_TOP_DOWN);
  g_assert_cmpstr(sonde_tree_get_row(tree, sonde_tree_find_hot_path(tree, 0, 0)).scope->name, ==,
                  "loop at app.c:10");
}

static void test_csv_keeps_text(void) {
  g_autoptr(SondeOutline) outline =
      sonde_outline_new(make_tree((const char *[]){"0 3 =f(a,\"b\")", NULL}, SONDE_VIEW_TOP_DOWN));
  g_autofree char *text = export_whole(outline);
  g_assert_cmpstr(text, ==,
                  "id,parent,depth,kind,name,file,line,module,CPU time (I),CPU time (E)\r\n"
                  "1,,0,entry,main thread,,,,3,0\r\n"
                  "2,1,1,function,\"'=f(a,\"\"b\"\")\",/src/app.c,1,/bin/app,3,3\r\n");
}

// By a plain scan of the stacks.
static void count_function(char **stacks, char name, double *inclusive, double *exclusive) {
  for (*inclusive = *exclusive = 0; *stacks; stacks++) {
    const char *innermost = "";
    for (const char *at = *stacks; *at; at++)
      innermost = g_ascii_isalpha(*at) ? at : innermost;
    double weight = g_ascii_strtod(*stacks + 2, NULL);
    *inclusive += strchr(*stacks, name) ? weight : 0;
    *exclusive += *innermost == name ? weight : 0;
  }
}

typedef struct {
  SondeTree *tree;
  SondeView view;
  char **stacks;
  double exclusive_sum;
} Check;

static gboolean check_row(guint32 id, gpointer data) {
  Check *check = data;
  SondeRow row = sonde_tree_get_row(check->tree, id);
  double inclusive = sonde_tree_get_value(check->tree, id, SONDE_INCLUSIVE);
  double exclusive = sonde_tree_get_value(check->tree, id, SONDE_EXCLUSIVE);
  g_assert_cmpfloat(inclusive, <=, sonde_tree_get_value(check->tree, row.parent, SONDE_INCLUSIVE));
  g_assert_cmpfloat(exclusive, <=, inclusive);
  gboolean is_whole =
      check->view == SONDE_VIEW_FLAT || (check->view != SONDE_VIEW_TOP_DOWN && row.depth == 1);
  if (is_whole && sonde_kind_is_function(row.kind)) {
    double expected_inclusive, expected_exclusive;
    count_function(check->stacks, *row.scope->name, &expected_inclusive, &expected_exclusive);
    g_assert_cmpfloat(inclusive, ==, expected_inclusive);
    g_assert_cmpfloat(exclusive, ==, expected_exclusive);
  }
  if ((is_whole || check->view == SONDE_VIEW_TOP_DOWN) &&
      (sonde_kind_is_function(row.kind) || row.kind == SONDE_KIND_ENTRY))
    check->exclusive_sum += exclusive;
  return TRUE;
}

static void test_rules_for_numbers(void) {
  for (guint32 seed = 0; seed < 40; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) stacks = fixture_make_stacks(random, 1 + seed * 5);
    double total = 0;
    for (char **stack = stacks; *stack; stack++)
      total += g_ascii_strtod(*stack + 2, NULL);
    for (SondeView view = SONDE_VIEW_TOP_DOWN; view <= SONDE_VIEW_FUNCTIONS; view++) {
      g_autoptr(SondeTree) tree = make_tree((const char *const *)stacks, view);
      Check check = {tree, view, stacks, 0};
      sonde_tree_walk(tree, 0, check_row, &check);
      g_assert_cmpfloat(sonde_tree_get_value(tree, 0, SONDE_INCLUSIVE), ==, total);
      g_assert_cmpfloat(check.exclusive_sum, ==, total);
    }
  }
}

static gboolean count_row(guint32, gpointer count) {
  ++*(guint *)count;
  return TRUE;
}

static void test_deep_stack(void) {
  enum { DEPTH = 200000 };
  g_autoptr(GString) stack = g_string_new("0 1");
  for (int i = 0; i < DEPTH; i++)
    g_string_append(stack, " f");
  g_autoptr(SondeTree) tree = make_tree((const char *[]){stack->str, NULL}, SONDE_VIEW_TOP_DOWN);
  guint count = 0;
  sonde_tree_walk(tree, 0, count_row, &count);
  g_assert_cmpuint(count, ==, DEPTH + 1);
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/trees/top-down", test_top_down);
  g_test_add_func("/trees/bottom-up", test_bottom_up);
  g_test_add_func("/trees/flat", test_flat);
  g_test_add_func("/trees/neighbours", test_neighbours);
  g_test_add_func("/trees/flame", test_flame);
  g_test_add_func("/trees/line-costs", test_line_costs);
  g_test_add_func("/trees/export-of-rows-not-yet-made", test_export_of_rows_not_yet_made);
  g_test_add_func("/trees/sorting", test_sorting);
  g_test_add_func("/trees/hot-path", test_hot_path);
  g_test_add_func("/trees/csv-keeps-text", test_csv_keeps_text);
  g_test_add_func("/trees/rules-for-numbers", test_rules_for_numbers);
  g_test_add_func("/trees/deep-stack", test_deep_stack);
  return g_test_run();
}
