// The balance and the rules, on runs that are made up.
#include "fixture.h"

#include "insight/assessment.h"
#include "insight/overview.h"

enum { N_INSTRUCTIONS = 1000000 };

// `kernel` and `rest` each run a million instructions. `rest` takes 0.4 cycles for one, and counts
// no other event. The run takes 10 s.
static SondeOverview *survey(double cpi, const char *event, guint64 n_events) {
  g_autofree char *folder = fixture_make_folder();
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  SondeProfileBuilder *profile =
      sonde_builder_begin_profile(builder, &(SondeProfile){0, -1, 0, -1});
  const char *const names[] = {"kernel", "rest"}, *const metrics[] = {"CPU time", "cycles",
                                                                      "instructions", event};
  const guint64 costs[2][4] = {{6, (guint64)(cpi * N_INSTRUCTIONS), N_INSTRUCTIONS, n_events},
                               {4, 4 * N_INSTRUCTIONS / 10, N_INSTRUCTIONS}};
  for (guint i = 0; i < 2; i++) {
    SondeFunction function = {names[i], 0, sonde_builder_add_module(builder, "/work/app")};
    SondeContext call = {
        .parent = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread"),
        .function = sonde_builder_add_function(builder, &function),
        .relation = SONDE_RELATION_CALL};
    for (guint k = 0; k < 4; k++)
      sonde_profile_builder_add_cost(profile, sonde_builder_add_context(builder, &call),
                                     sonde_builder_add_metric(builder, metrics[k], k ? "" : "s", 1),
                                     costs[i][k]);
  }
  sonde_builder_end_profile(builder, profile);
  g_autoptr(SondeDatabase) database = fixture_finish(builder, folder);
  g_autoptr(SondeCosts) all = sonde_costs_new_for_database(database, NULL, NULL);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(all, NULL, SONDE_ACROSS_RANKS);
  return sonde_overview_new(sheet, NULL);
}

static void test_stalls(void) {
  // At 4 cycles an instruction, the kernel has 10/11 of all cycles.
  static const struct {
    const char *event, *kind;
    guint64 count;
    guint column;
    double explained; // Cycles an instruction.
  } cases[] = {{"cache-misses", "memory-stalls", 15000, SONDE_ASSESSED_MEMORY, 3},
               {"PAPI_L1_DCM", "memory-stalls", 250000, SONDE_ASSESSED_MEMORY, 3},
               {"branch-misses", "branch-stalls", 100000, SONDE_ASSESSED_BRANCHES, 1.7},
               {"dTLB-load-misses", "tlb-stalls", 100000, SONDE_ASSESSED_TLB, 3},
               {"PAPI_FP_OPS", "floating-point-stalls", 500000, SONDE_ASSESSED_FLOATING, 2},
               {"cache-misses", "stalls", 1000, SONDE_ASSESSED_MEMORY, 0.2}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SondeOverview) slow = survey(4, cases[i].event, cases[i].count),
                             healthy = survey(0.8, cases[i].event, cases[i].count / 10);
    const SondeListingRow *kernel = sonde_listing_get(slow->parts[SONDE_OVERVIEW_ASSESSMENT], 0);
    g_assert_cmpstr(kernel->cells[SONDE_ASSESSED_FUNCTION].text, ==, "kernel");
    g_assert_cmpstr(kernel->cells[SONDE_ASSESSED_RATING].text, ==, "bad");
    g_assert_cmpfloat_with_epsilon(kernel->cells[SONDE_ASSESSED_CPI].number, 4, 1e-9);
    for (guint column = SONDE_ASSESSED_MEMORY; column <= SONDE_ASSESSED_FLOATING; column++)
      g_assert_cmpfloat_with_epsilon(kernel->cells[column].number,
                                     column == cases[i].column ? cases[i].explained : 0, 1e-9);

    g_assert_cmpuint(slow->parts[SONDE_OVERVIEW_FINDINGS]->rows->len, ==, 1);
    const SondeListingRow *finding = sonde_listing_get(slow->parts[SONDE_OVERVIEW_FINDINGS], 0);
    g_assert_cmpstr(finding->cells[SONDE_FINDING_KIND].text, ==, cases[i].kind);
    g_assert_cmpstr(finding->cells[SONDE_FINDING_SCOPE].text, ==, "kernel");
    // With no cause, all is to be won down to half a cycle.
    double won = g_str_equal(cases[i].kind, "stalls") ? 3.5 : cases[i].explained;
    g_assert_cmpfloat_with_epsilon(finding->cells[SONDE_FINDING_SECONDS].number, 10 * won / 4.4,
                                   1e-6);

    g_assert_false(sonde_overview_has(healthy, SONDE_OVERVIEW_FINDINGS));
    for (guint row = 0; row < 2; row++)
      g_assert_cmpstr(sonde_listing_get(healthy->parts[SONDE_OVERVIEW_ASSESSMENT], row)
                          ->cells[SONDE_ASSESSED_RATING]
                          .text,
                      ==, row ? "great" : "good");
  }
}

enum { MOST_THREADS = 5 };

// A run of 10 s. Each thread runs for so many microseconds, in steps of 1 ms, and waits the rest.
static SondeDatabase *build_threads(guint count, const gint64 *ranks, const guint64 *running_us) {
  enum { LENGTH_US = 10000000, STEP_US = 1000 };
  g_autofree char *folder = fixture_make_folder();
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, NULL);
  sonde_builder_add_metric(builder, "CPU time", "s", 1000000);
  sonde_builder_add_metric(builder, "Wait time", "s", 1000000);
  sonde_builder_get_facts(builder)->end_ns = LENGTH_US * (guint64)1000;
  guint32 entry = sonde_builder_add_entry(builder, SONDE_ENTRY_MAIN_THREAD, "main thread");
  for (guint i = 0; i < count; i++) {
    SondeProfileBuilder *profile =
        sonde_builder_begin_profile(builder, &(SondeProfile){0, ranks[i], i, -1});
    for (guint64 us = 0; us < running_us[i]; us += STEP_US)
      sonde_profile_builder_add_sample(profile, &(SondeTraceElement){us * 1000, entry, 0, STEP_US});
    sonde_profile_builder_add_sample(
        profile, &(SondeTraceElement){running_us[i] * 1000, entry, 1, LENGTH_US - running_us[i]});
    sonde_profile_builder_add_sample(profile, &(SondeTraceElement){LENGTH_US * (guint64)1000});
    sonde_builder_end_profile(builder, profile);
  }
  return fixture_finish(builder, folder);
}

// Under a hundredth of the busiest is idle, however much of the run that one takes.
static void test_idle_threads(void) {
  static const gint64 ranks[MOST_THREADS] = {0, 0, 0, 1, 1};
  static const struct {
    guint64 running_us[MOST_THREADS];
    const char *kept;
  } cases[] = {{{9000000, 89000, 91000, 5000000, 0}, "023"},
               {{200000, 19000, 21000, 1000, 2000000}, "024"},
               {{200000, 3000, 9000000, 1000, 2000}, "024"},
               {{0, 1000, 90000, 0, 0}, "123"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(SondeDatabase) database = build_threads(MOST_THREADS, ranks, cases[i].running_us);
    g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(database, NULL, NULL);
    g_autoptr(SondeEvidence) evidence = sonde_evidence_new(costs, NULL);
    char kept[MOST_THREADS + 1] = "";
    double useful = 0;
    for (guint k = 0; k < evidence->n_threads; k++) {
      guint32 profile = g_array_index(evidence->balance.threads, SondeThreadTime, k).profile;
      kept[k] = (char)('0' + profile);
      useful += (double)cases[i].running_us[profile] / 1e6;
    }
    g_assert_cmpstr(kept, ==, cases[i].kept);
    g_assert_cmpfloat_with_epsilon(sonde_evidence_add_up(evidence, evidence->useful), useful, 1e-9);
    g_assert_cmpfloat_with_epsilon(sonde_evidence_add_up(evidence, evidence->idle),
                                   10 * evidence->n_threads - useful, 1e-9);
  }
}

// The scope of the first finding of that kind, or NULL.
static char *dup_scope(SondeDatabase *database, const char *ranks, const char *kind) {
  g_auto(SondeSelection) selection = {sonde_set_parse(ranks, NULL)};
  g_autoptr(SondeCosts) costs = sonde_costs_new_for_database(database, &selection, NULL);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_autoptr(SondeOverview) overview = sonde_overview_new(sheet, NULL);
  const SondeListing *findings = overview->parts[SONDE_OVERVIEW_FINDINGS];
  for (guint i = 0; i < findings->rows->len; i++) {
    const SondeListingRow *row = sonde_listing_get(findings, i);
    if (g_str_equal(row->cells[SONDE_FINDING_KIND].text, kind))
      return g_strconcat("", row->cells[SONDE_FINDING_SCOPE].text, NULL);
  }
  return NULL;
}

static gboolean finds_unbound_threads(SondeDatabase *database, const char *ranks) {
  g_autofree char *scope = dup_scope(database, ranks, "binding");
  return scope != NULL;
}

static void test_imbalance(void) {
  g_autoptr(SondeDatabase) database = fixture_build_timed((const char *[]){
      "0 900 main solve", "0 100 main write", "1 300 main solve", "1 600w main join",
      "1 100 main write", "2 900 main solve", "2 100 main write", NULL});
  g_autofree char *uneven = dup_scope(database, "0-1", "imbalance"),
                  *even = dup_scope(database, "0,2", "imbalance");
  g_assert_cmpstr(uneven, ==, "solve");
  g_assert_null(even);
}

// The count is of the whole run, so a few selected ranks must not bear it alone.
static void test_migrations_under_a_selection(void) {
  g_autoptr(SondeDatabase) database =
      fixture_build_timed((const char *[]){"0 1000 f", "1 1000 f", "2 1000 f", "3 1000 f", NULL});
  JsonObject *audit = sonde_database_get_facts(database)->audit;
  json_object_set_int_member(audit, "migrations", 100);
  g_assert_true(finds_unbound_threads(database, "0-3"));
  json_object_set_int_member(audit, "migrations", 60);
  g_assert_false(finds_unbound_threads(database, "0-3"));
  g_assert_false(finds_unbound_threads(database, "0-1"));
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/findings/stalls", test_stalls);
  g_test_add_func("/findings/idle-threads", test_idle_threads);
  g_test_add_func("/findings/imbalance", test_imbalance);
  g_test_add_func("/findings/migrations-under-a-selection", test_migrations_under_a_selection);
  return g_test_run();
}
