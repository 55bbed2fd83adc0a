#include "fixture.h"

#include "query/completion.h"

#include <math.h>

// CPU time is 6 inclusive and 2 exclusive, of 10. Wait time is 0 on both sides, of 4.
static double evaluate(const char *text, SondeSide side, SondeFault *fault) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_ptr_array_add(names, "CPU time");
  g_ptr_array_add(names, "waits");
  g_autoptr(SondeFormula) formula = sonde_formula_parse(text, names, 2, fault);
  return formula ? sonde_formula_evaluate(formula, side, (double[]){6, 2, 0, 0},
                                          (double[]){10, 10, 4, 4})
                 : -1;
}

static void test_values(void) {
  static const struct {
    const char *text;
    double value;
  } cases[] = {{"1 + 2 * 3", 7},
               {"2^3^2", 512},
               {"-2^2", -4},
               {"2^-1", 0.5},
               {"8 / 4 / 2", 1},
               {"8 - 4 - 2", 2},
               {"2 * -3", -6},
               {"1 + 1 == 2", 1},
               {"1 || 0 && 0", 1},
               {"!0 + 1", 2},
               {"3 >= 4", 0},
               {"if(2, 5, 6)", 5},
               {"if(0, 5, 6)", 6},
               {"if(-1, 5, 6)", 5},
               {"sum(1, 2, 3)", 6},
               {"avg(1, 2, 6)", 3},
               {"min(4, 2, 3)", 2},
               {"MAX(4; 7)", 7},
               {"stdev(2, 4, 4, 4, 5, 5, 7, 9)", 2},
               {"abs(-2) + ceil(1.2) + floor(1.8) + round(2.5) + sign(-9)", 7},
               {"sqrt(9) + lg(8) + log(100) + log(9, 3)", 10},
               {"ln(e) + ln(e()) + exp(0)", 3},
               {"pow(2, 10) + mod(7, 4)", 1027},
               {"fact(5) + combin(5, 2) + combin(2, 5)", 130},
               {"\"CPU time\"", 2},
               {"\"CPU time (I)\"", 6},
               {" = “cpu TIME (e)”\r\n", 2},
               {"$0 + $1", 8},
               {"$1 / @1", 0.2},
               {"@\"waits\" + @2", 8},
               {"1.5e3 + .5", 1500.5},
               {"if(waits > 0, 1 / waits, 9)", 9},
               {"waits != 0 && 1 / waits > 2", 0},
               {"1 / waits", NAN},
               {"0 / 0", NAN},
               {"1 / (1 / 0)", NAN},
               {"sqrt(-1)", NAN},
               {"ln(0)", NAN},
               {"1 / 0 > 1", NAN},
               {"max(1, 1 / 0)", NAN},
               {"if(1 / 0, 1, 2)", NAN},
               {"fact(1.5)", NAN},
               {"fact(1e300)", NAN},
               {"combin(1e300, 1e200)", NAN},
               {"(0 / 0)^0", NAN}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(SondeFault) fault = {0};
    double value = evaluate(cases[i].text, SONDE_EXCLUSIVE, &fault);
    g_test_message("%s", cases[i].text);
    g_assert_cmpstr(fault.message, ==, NULL);
    g_assert_cmpint(!isnan(value), ==, !isnan(cases[i].value));
    if (!isnan(value))
      g_assert_cmpfloat_with_epsilon(value, cases[i].value, 1e-12);
  }
}

static void test_faults_have_their_place(void) {
  static const char *const cases[][3] = {{"1 + \"GPU time\" * 2", "\"GPU time\"", "no metric"},
                                         {"2 * (1 + 3", "(", "never closed"},
                                         {"1 + 3)", ")", "closes nothing"},
                                         {"1,5 * $0", ",", "point"},
                                         {"foo(1)", "foo", "no function"},
                                         {"pow(1)", "pow(1)", "pow(x, y)"},
                                         {"$4", "$4", "below 4"},
                                         {"1 2", "2", "operator"},
                                         {"1 +", "", "too soon"},
                                         {"\"CPU", "\"CPU", "closing quote"},
                                         {"1 < 2 < 3", "<", "&&"},
                                         {"1 + é", "é", "no metric"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(SondeFault) fault = {0};
    evaluate(cases[i][0], SONDE_INCLUSIVE, &fault);
    g_autofree char *marked = g_strndup(cases[i][0] + fault.start, fault.end - fault.start);
    g_assert_cmpstr(marked, ==, cases[i][1]);
    g_assert_nonnull(strstr(fault.message, cases[i][2]));
  }
}

static void test_any_text_parses_or_has_a_fault(void) {
  static const char *const parts[] = {"1",   "2.5",  "$0", "@1", "\"", "CPU time", "waits", "(",
                                      ")",   ",",    "+",  "-",  "^",  "*",        "<",     "&&",
                                      "if(", "max(", " ",  "é",  "“",  "e"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int round = 0; round < 20000; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 9); count > 0; count--)
      g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    g_auto(SondeFault) fault = {0};
    g_assert_false(isinf(evaluate(text->str, SONDE_INCLUSIVE, &fault)));
    g_assert_true(fault.start <= fault.end && fault.end <= text->len &&
                  g_utf8_validate(text->str, (gssize)fault.end, NULL));
  }
  g_autofree char *deep = g_strnfill(4000, '(');
  g_auto(SondeFault) fault = {0};
  evaluate(deep, SONDE_INCLUSIVE, &fault);
  g_assert_nonnull(strstr(fault.message, "deeply"));
}

static char *change(SondeMetrics **metrics, const char *old_name, const char *name,
                    const char *formula) {
  SondeFault fault = {0};
  SondeMetrics *changed = sonde_metrics_change(
      *metrics, old_name, name ? &(SondeDefinition){(char *)name, (char *)formula, ""} : NULL,
      &fault);
  if (changed) {
    sonde_metrics_unref(*metrics);
    *metrics = changed;
  }
  return fault.message;
}

static void assert_refused(SondeMetrics **metrics, const char *old_name, const char *name,
                           const char *formula, const char *why) {
  g_autofree char *message = change(metrics, old_name, name, formula);
  g_assert_cmpstr(message, ==, why);
}

static void test_formulas_use_each_other(void) {
  g_autoptr(SondeCosts) costs = fixture_new_costs((const char *[]){"0 2 main", "0 6 main f", NULL});
  g_autoptr(SondeMetrics) metrics = sonde_metrics_new(costs->tree->database, NULL);
  g_assert_null(change(&metrics, NULL, "a", "1"));
  g_assert_null(change(&metrics, NULL, "b", "2 * \"CPU time\""));
  g_assert_null(change(&metrics, "a", "a", "b / @\"b\""));
  g_assert_null(change(&metrics, NULL, "c", "1 / $1"));
  assert_refused(&metrics, "b", "b", "a + 1", "“a” would depend on itself");
  assert_refused(&metrics, NULL, "d", "d", "“d” would depend on itself");
  assert_refused(&metrics, "b", NULL, NULL, "“a” uses “b”. Change that first");
  assert_refused(&metrics, NULL, "CPU time", "1", "There is a metric named “CPU time” already");
  g_assert_true(metrics->all[1].adds_up && !metrics->all[3].adds_up);
  g_assert_cmpint(metrics->all[3].side, ==, SONDE_EXCLUSIVE);
  g_autofree char *portable = sonde_metrics_dup_portable_formula(metrics, 3);
  g_assert_cmpstr(portable, ==, "1 / \"CPU time (E)\"");

  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, metrics, SONDE_ACROSS_RANKS);
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  guint32 main = sonde_tree_get_child(tree, 0, 1);
  g_assert_cmpfloat(sonde_tree_get_value(tree, main, sonde_column(1, SONDE_INCLUSIVE)), ==, 1);
  g_assert_cmpfloat(sonde_tree_get_value(tree, main, sonde_column(1, SONDE_EXCLUSIVE)), ==, 0.25);
}

static void test_undefined_sorts_last(void) {
  g_autoptr(SondeCosts) costs =
      fixture_new_costs((const char *[]){"0 2 main f", "0 4 main g", NULL});
  g_autoptr(SondeMetrics) metrics = sonde_metrics_new(costs->tree->database, NULL);
  g_assert_null(change(&metrics, NULL, "c", "1 / $1"));
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, metrics, SONDE_ACROSS_RANKS);
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_FUNCTIONS);
  for (gboolean descending = FALSE; descending <= TRUE; descending++) {
    sonde_tree_sort(tree, sonde_column(1, SONDE_EXCLUSIVE), descending);
    g_autofree char *printed = fixture_print(tree);
    g_assert_cmpstr(printed, ==,
                    descending ? "f 2 2\ng 4 4\nmain 6 0\n" : "g 4 4\nf 2 2\nmain 6 0\n");
  }
}

static void test_saving(void) {
  g_autoptr(SondeDatabase) run = fixture_build((const char *[]){"0 1 f", NULL}),
                           other = fixture_build_foreign((const char *[]){"0 1 f", NULL});
  SondeDefinition own = {"a [b]=%", "1 +\n2", "B/s", SONDE_FORMAT_UNIT},
                  shared = {"x", "2", "", SONDE_FORMAT_PERCENT, TRUE};
  g_assert_true(sonde_definition_save(run, NULL, &own, NULL) &&
                sonde_definition_save(run, NULL, &shared, NULL));
  g_autoptr(GPtrArray) both = sonde_definitions_load(run, NULL),
                       one = sonde_definitions_load(other, NULL);
  g_assert_cmpuint(both->len, ==, 2);
  g_assert_cmpuint(one->len, ==, 1);
  const SondeDefinition *loaded = both->pdata[1];
  g_assert_true(g_str_equal(loaded->name, own.name) && g_str_equal(loaded->formula, own.formula) &&
                g_str_equal(loaded->unit, own.unit) && loaded->format == own.format);

  g_assert_true(sonde_definition_save(other, &shared, &own, NULL));
  g_autoptr(GPtrArray) moved = sonde_definitions_load(other, NULL);
  g_assert_cmpuint(moved->len, ==, 1);
  g_assert_cmpstr(((const SondeDefinition *)moved->pdata[0])->name, ==, own.name);
  g_autofree char *inside =
      g_build_filename(sonde_database_get_folder(other), "sonde", "saved.ini", NULL);
  g_assert_false(g_file_test(inside, G_FILE_TEST_EXISTS));
}

static void test_presets_and_completion(void) {
  g_autoptr(SondeDatabase) plain = fixture_build((const char *[]){"0 1 f", NULL}),
                           waiting = fixture_build((const char *[]){"0 1w f", NULL});
  g_autoptr(GPtrArray) none = sonde_list_presets(plain), presets = sonde_list_presets(waiting);
  g_assert_cmpuint(none->len, ==, 0);
  g_assert_cmpuint(presets->len, ==, 1);
  g_assert_cmpstr(((const SondeDefinition *)presets->pdata[0])->formula, ==,
                  "\"Wait time\" / (\"Wait time\" + \"CPU time\")");
  g_autoptr(SondeMetrics) metrics = sonde_metrics_new(waiting, NULL);
  static const char *const cases[][3] = {{"2*wa", "wa", "\"Wait time\""},
                                         {"\"CPU time\" + \"wait t", "\"wait t", "\"Wait time\""},
                                         {"1+sq", "sq", "sqrt("}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    gsize start, end;
    g_autoptr(GArray) list =
        sonde_complete_formula(metrics, NULL, cases[i][0], strlen(cases[i][0]), &start, &end);
    g_assert_cmpstr(cases[i][0] + start, ==, cases[i][1]);
    g_assert_cmpstr(g_array_index(list, SondeCompletion, 0).text, ==, cases[i][2]);
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/formulas/values", test_values);
  g_test_add_func("/formulas/faults-have-their-place", test_faults_have_their_place);
  g_test_add_func("/formulas/any-text-parses-or-has-a-fault", test_any_text_parses_or_has_a_fault);
  g_test_add_func("/formulas/use-each-other", test_formulas_use_each_other);
  g_test_add_func("/formulas/undefined-sorts-last", test_undefined_sorts_last);
  g_test_add_func("/formulas/saving", test_saving);
  g_test_add_func("/formulas/presets-and-completion", test_presets_and_completion);
  return g_test_run();
}
