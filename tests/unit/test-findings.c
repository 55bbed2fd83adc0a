// Rules that need hardware counters, on runs that are made up.
#include "fixture.h"

#include "database/builder.h"
#include "insight/assessment.h"
#include "insight/overview.h"

enum { N_INSTRUCTIONS = 1000000 };

// `kernel` and `rest` each run a million instructions. `rest` takes 0.4 cycles for one, and counts
// no other event. The run takes 10 s.
static SondeOverview *survey(double cpi, const char *event, guint64 n_events) {
  g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
  g_autofree char *folder = g_mkdtemp(g_build_filename(g_get_user_cache_dir(), "run-XXXXXX", NULL));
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
  g_assert_true(sonde_builder_finish(builder, "app", NULL));
  g_autoptr(SondeDatabase) database = sonde_database_open(folder, NULL);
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

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  g_test_add_func("/findings/stalls", test_stalls);
  return g_test_run();
}
