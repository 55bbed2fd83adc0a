// Telling changes from noise, and matching scopes across rebuilds.
#include "fixture.h"

#include "database/builder.h"
#include "insight/study/comparison.h"
#include "insight/study/significance.h"
#include "insight/study/study.h"

#include <math.h>

enum { N_TRIALS = 4000 };

static double draw_normal(GRand *random) {
  double radius = sqrt(-2 * log(1 - g_rand_double(random)));
  return radius * cos(2 * G_PI * g_rand_double(random));
}

// Runs vary by 3% of 100, and sampling by 1 more.
static SondeSeries draw_series(GRand *random, guint count, double mean) {
  SondeSeries series = {0};
  for (guint i = 0; i < count; i++)
    sonde_series_add(&series, mean + hypot(3, 1) * draw_normal(random), 1);
  return series;
}

static double measure_alarms(GRand *random, guint n_base, guint n_new, double mean) {
  guint count = 0;
  for (guint trial = 0; trial < N_TRIALS; trial++) {
    SondeSeries base = draw_series(random, n_base, 100), other = draw_series(random, n_new, mean);
    gboolean is_real = sonde_is_significant(&base, &other, 0.03);
    g_assert_cmpint(is_real, ==, sonde_is_significant(&other, &base, 0.03));
    count += is_real;
    base.excess = other.excess = fabs(base.mean - other.mean);
    g_assert_false(sonde_is_significant(&base, &other, 0.03));
  }
  return (double)count / N_TRIALS;
}

static void test_significance(void) {
  static const guint counts[][2] = {{1, 1}, {1, 5}, {2, 2}, {3, 3}, {3, 10}, {5, 5}, {30, 30}};
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    g_assert_cmpfloat(measure_alarms(random, counts[i][0], counts[i][1], 100), <, 0.02);
    g_assert_cmpfloat(measure_alarms(random, counts[i][0], counts[i][1], 170), >, 0.97);
  }
  // Repeats find what one run cannot.
  g_assert_cmpfloat(measure_alarms(random, 1, 1, 105), <, 0.1);
  g_assert_cmpfloat(measure_alarms(random, 30, 30, 105), >, 0.97);
}

static char *dup_new_path(void) {
  static guint count;
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  return g_strdup_printf("%s/made-%u", g_get_user_cache_dir(), count++);
}

static SondeDatabase *open_run(const char *folder, const SondeJob *, GError **error) {
  return sonde_database_open(folder, error);
}

// Takes both runs.
static SondeSheet *compare(SondeDatabase *base, SondeDatabase *other) {
  g_autofree char *folder = dup_new_path();
  g_autoptr(GError) error = NULL;
  SondeStudyPlan plan = {
      SONDE_COMPARISON,
      (const char *[]){sonde_database_get_folder(base), sonde_database_get_folder(other), NULL},
      open_run, 1};
  g_autoptr(SondeDatabase) study = sonde_study_build(&plan, folder, NULL, &error);
  g_assert_no_error(error);
  sonde_database_unref(base);
  sonde_database_unref(other);
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(study, NULL, NULL);
  return sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
}

enum { N_FUNCTIONS = 6, N_LOOPS = 3, N_PATHS = 40 };

// What a run knows of its loops.
typedef enum { ADDRESSES, LINES, TEXT } Knowledge;

// A version of a program, each of whose functions has loops of one line.
typedef struct {
  SondeBuilder *builder;
  guint32 file, functions[N_FUNCTIONS], loop_lines[N_FUNCTIONS][N_LOOPS];
} Build;

// Without `edits` it follows the last line directly.
static guint32 add_line(GPtrArray *lines, GRand *edits, char *text) {
  int padding = edits ? g_rand_int_range(edits, 0, 4) : 0;
  for (int i = 0; i < padding; i++)
    g_ptr_array_add(lines, g_strdup("// A remark."));
  g_ptr_array_add(lines, g_strdup_printf("%*s%s", padding, "", text));
  g_free(text);
  return lines->len;
}

// Two loops of a function read alike, and so do the loops of different functions.
static void write_source(Build *self, GRand *edits, gboolean has_text) {
  static const char *const endings[] = {"", ".constprop.0", ".isra.0", " [clone .part.1]"};
  g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  self->file = sonde_builder_add_file(self->builder, "/work/app.c");
  for (guint i = 0, first = g_rand_int(edits) % N_FUNCTIONS; i < N_FUNCTIONS; i++) {
    guint id = (first + i) % N_FUNCTIONS;
    g_autofree char *name =
        g_strdup_printf("f%u%s", id, endings[g_rand_int(edits) % G_N_ELEMENTS(endings)]);
    SondeFunction function = {name, g_rand_int(edits),
                              sonde_builder_add_module(self->builder, "/work/app"), self->file,
                              add_line(lines, edits, g_strdup_printf("void f%u(void) {", id))};
    self->functions[id] = sonde_builder_add_function(self->builder, &function);
    for (guint loop = 0; loop < N_LOOPS; loop++)
      self->loop_lines[id][loop] =
          add_line(lines, has_text ? edits : NULL, g_strdup_printf("while (step(%u));", loop % 2));
  }
  g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  g_assert_true(!has_text ||
                sonde_builder_copy_source(self->builder, self->file, bytes, TRUE, NULL));
}

// The seed decides what the program does, and `edits` how it was laid out and compiled.
static SondeDatabase *rebuild(guint32 seed, GRand *edits, Knowledge knowledge, double *total) {
  g_autofree char *folder = dup_new_path();
  g_mkdir_with_parents(folder, 0700);
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  g_autoptr(GRand) work = g_rand_new_with_seed(seed);
  Build build = {builder};
  write_source(&build, edits, knowledge == TEXT);
  guint64 start = g_rand_int(edits);
  guint32 metric = sonde_builder_add_metric(builder, "CPU time", "s", 1);
  SondeProfileBuilder *profile =
      sonde_builder_begin_profile(builder, &(SondeProfile){0, -1, 0, -1});
  *total = 0;
  for (guint path = 0; path < N_PATHS; path++) {
    guint32 context = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
    for (guint depth = 0, count = 1 + g_rand_int(work) % 4; depth < count; depth++) {
      guint id = g_rand_int(work) % N_FUNCTIONS;
      guint32 line = build.loop_lines[id][g_rand_int(work) % N_LOOPS];
      context = sonde_builder_add_context(builder,
                                          &(SondeContext){.parent = context,
                                                          .function = build.functions[id],
                                                          .relation = depth && g_rand_boolean(edits)
                                                                          ? SONDE_RELATION_INLINED
                                                                          : SONDE_RELATION_CALL});
      SondeContext loop = {.parent = context, .kind = SONDE_CONTEXT_LOOP};
      if (knowledge == ADDRESSES) {
        loop.module = sonde_builder_add_module(builder, "/work/app");
        loop.module_offset = start + line;
        context = sonde_builder_add_context(builder, &loop);
        continue;
      }
      loop.file = build.file;
      loop.line = line;
      context = sonde_builder_add_context(
          builder, &(SondeContext){.parent = sonde_builder_add_context(builder, &loop),
                                   .file = build.file,
                                   .line = line,
                                   .kind = SONDE_CONTEXT_LINE});
    }
    guint cost = 1 + g_rand_int(work) % 100;
    sonde_profile_builder_add_cost(profile, context, metric, cost);
    *total += cost;
  }
  sonde_builder_end_profile(builder, profile);
  g_assert_true(sonde_builder_finish(builder, "app", NULL));
  return sonde_database_open(folder, NULL);
}

static gboolean check_sides_agree(guint32 row, gpointer tree) {
  for (SondeSide side = 0; side <= SONDE_EXCLUSIVE; side++)
    g_assert_cmpfloat_with_epsilon(
        sonde_tree_get_value(tree, row, sonde_column(SONDE_GROUP_NEW, side)),
        sonde_tree_get_value(tree, row, sonde_column(SONDE_GROUP_BASE, side)), 1e-6);
  return TRUE;
}

static guint count_loops(const SondeCallTree *tree) {
  guint count = 0;
  for (guint32 id = 0; id < tree->n_scopes; id++)
    count += tree->scopes[id].kind == SONDE_KIND_LOOP;
  return count;
}

static void test_rebuilds_match(void) {
  g_autoptr(GRand) edits = g_rand_new_with_seed(1);
  for (guint32 seed = 0; seed < 30; seed++) {
    double total;
    SondeDatabase *base = rebuild(seed, edits, seed % 3, &total);
    // In one build, a line or an address has one loop.
    g_autoptr(GHashTable) loops = g_hash_table_new(NULL, NULL);
    guint count;
    const SondeContext *contexts = sonde_database_get_contexts(base, &count);
    for (guint id = 0; id < count; id++)
      if (contexts[id].kind == SONDE_CONTEXT_LOOP)
        g_hash_table_add(loops,
                         GUINT_TO_POINTER(contexts[id].line + (guint32)contexts[id].module_offset));
    g_autoptr(SondeSheet) sheet = compare(base, rebuild(seed, edits, seed % 3, &total));
    g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_TOP_DOWN);
    sonde_tree_walk(tree, 0, check_sides_agree, tree);
    g_assert_cmpfloat_with_epsilon(sheet->totals[0], total, 1e-6);
    g_assert_cmpuint(count_loops(sheet->costs->tree), ==, g_hash_table_size(loops));
  }
}

static void test_totals_stay(void) {
  g_autoptr(GRand) edits = g_rand_new_with_seed(2);
  for (guint32 seed = 0; seed < 8; seed++) {
    double totals[2];
    SondeDatabase *base = rebuild(seed, edits, seed % 3, &totals[SONDE_GROUP_BASE]);
    g_autoptr(SondeSheet) sheet =
        compare(base, rebuild(seed + 100, edits, TEXT, &totals[SONDE_GROUP_NEW]));
    for (guint group = 0; group < 2; group++)
      g_assert_cmpfloat_with_epsilon(sheet->totals[sonde_column(group, SONDE_INCLUSIVE)],
                                     totals[group], 1e-6);
  }
}

// Milliseconds of standing in the queue, `solve`, `steady` and sleeping. Then of a second rank's
// work, of its sleep, and of its spinning.
typedef guint Times[7];

static SondeDatabase *build_run(const Times times) {
  static const char *const stacks[] = {
      "0 1g",          "0 1 main solve",  "0 1 main steady",     "0 1w main sleep",
      "1 1 main help", "1 1w main sleep", "1 1 main MPI_Barrier"};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, "0 1 main");
  for (gsize i = 0; i < G_N_ELEMENTS(stacks); i++)
    for (guint k = 0; k < times[i]; k++)
      g_strv_builder_add(builder, stacks[i]);
  g_auto(GStrv) all = g_strv_builder_end(builder);
  return fixture_build_timed((const char *const *)all);
}

static void test_busy_machine(void) {
  static const struct {
    Times base, other;
    gboolean is_regression;
  } cases[] = {
      {{0, 1000, 1000}, {0, 1000, 1000}, FALSE},    {{0, 1000, 1000}, {0, 1300, 1300}, FALSE},
      {{0, 1000, 1000}, {3000, 1000, 1000}, FALSE}, {{0, 1000, 1000}, {3000, 1250, 1250}, FALSE},
      {{0, 1000, 1000}, {0, 500, 1000}, FALSE},     {{0, 1000, 1000}, {0, 1400, 1000}, TRUE},
      {{0, 1000, 1000}, {3000, 1400, 1000}, TRUE},  {{0, 1000, 1000}, {0, 1500, 1500}, TRUE},
      {{0, 4, 4, 1000}, {0, 5, 5, 1400}, TRUE}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SondeSheet) sheet = compare(build_run(cases[i].base), build_run(cases[i].other));
    g_autoptr(SondeOverview) overview = sonde_overview_new(sheet, NULL);
    g_test_message("%s", overview->verdict);
    g_assert_cmpint(sonde_find_regression(overview, 0.05, TRUE) >= 0, ==, cases[i].is_regression);
  }
}

static void test_waits_for_a_queued_rank(void) {
  static const Times base = {0, 1000, 0, 0, 1000}, spinning = {3000, 1000, 0, 0, 1000, 0, 3000},
                     more_work = {3000, 2500, 0, 0, 1500, 4000};
  for (int is_regression = FALSE; is_regression <= TRUE; is_regression++) {
    g_autoptr(SondeSheet) sheet =
        compare(build_run(base), build_run(is_regression ? more_work : spinning));
    g_autoptr(SondeOverview) overview = sonde_overview_new(sheet, NULL);
    g_assert_cmpint(sonde_find_regression(overview, 0.05, FALSE) >= 0, ==, is_regression);
  }
}

static SondeDatabase *set_pace(SondeDatabase *run, double pace) {
  SondeFacts *facts = (SondeFacts *)sonde_database_get_facts(run);
  json_object_set_double_member(facts->audit, "processor_pace", pace);
  g_assert_true(sonde_facts_save(facts, sonde_database_get_folder(run), NULL));
  return run;
}

static void test_slower_processor(void) {
  static const struct {
    double paces[2];
    Times other;
    gboolean is_regression;
  } cases[] = {{{160, 100}, {0, 1700, 1700}, FALSE}, {{160, 100}, {0, 1600, 1000}, FALSE},
               {{160, 160}, {0, 1700, 1700}, TRUE},  {{100, 160}, {0, 1700, 1700}, TRUE},
               {{160, 0}, {0, 1700, 1700}, TRUE},    {{160, 100}, {0, 3200, 1600}, TRUE},
               {{160, 100}, {0, 2600, 2600}, TRUE}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SondeSheet) sheet =
        compare(set_pace(build_run((Times){0, 1000, 1000}), cases[i].paces[0]),
                set_pace(build_run(cases[i].other), cases[i].paces[1]));
    g_autoptr(SondeOverview) overview = sonde_overview_new(sheet, NULL);
    g_test_message("%s", overview->verdict);
    g_assert_cmpint(sonde_find_regression(overview, 0.05, TRUE) >= 0, ==, cases[i].is_regression);
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/studies/significance", test_significance);
  g_test_add_func("/studies/rebuilds-match", test_rebuilds_match);
  g_test_add_func("/studies/totals-stay", test_totals_stay);
  g_test_add_func("/studies/busy-machine", test_busy_machine);
  g_test_add_func("/studies/waits-for-a-queued-rank", test_waits_for_a_queued_rank);
  g_test_add_func("/studies/slower-processor", test_slower_processor);
  return g_test_run();
}
