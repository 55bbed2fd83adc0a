#include "definition.h"

#include "formula.h"

#define FLOPS "PAPI_FP_OPS|PAPI_DP_OPS|PAPI_SP_OPS"
#define SECONDS "CPU time|CPUTIME \\(sec\\)|REALTIME \\(sec\\)"

// In a formula, A and B stand for the two inputs. Each input lists the names that it may have.
static const struct {
  const char *name, *formula, *inputs[2];
  SondeFormat format;
  gboolean is_standing;
  const char *unit;
} presets[] = {
    {"CPI", "A / B", {SONDE_CYCLE_NAMES, SONDE_INSTRUCTION_NAMES}},
    {"Cache miss ratio",
     "A / B",
     {"cache-misses|PERF_COUNT_HW_CACHE_MISSES", "cache-references|PERF_COUNT_HW_CACHE_REFERENCES"},
     SONDE_FORMAT_PERCENT},
    {"L1 miss ratio", "A / B", {"PAPI_L1_DCM", "PAPI_L1_DCA|PAPI_LST_INS"}, SONDE_FORMAT_PERCENT},
    {"L1 load miss ratio",
     "A / B",
     {"L1-dcache-load-misses", "L1-dcache-loads"},
     SONDE_FORMAT_PERCENT},
    {"L2 miss ratio", "A / B", {"PAPI_L2_TCM", "PAPI_L2_TCA"}, SONDE_FORMAT_PERCENT},
    {"L2 data miss ratio", "A / B", {"PAPI_L2_DCM", "PAPI_L2_DCA"}, SONDE_FORMAT_PERCENT},
    {"L3 miss ratio", "A / B", {"PAPI_L3_TCM", "PAPI_L3_TCA"}, SONDE_FORMAT_PERCENT},
    {"Branch miss ratio",
     "A / B",
     {SONDE_BRANCH_MISS_NAMES,
      "branches|branch-instructions|PAPI_BR_INS|PAPI_BR_CN|PERF_COUNT_HW_BRANCH_INSTRUCTIONS"},
     SONDE_FORMAT_PERCENT},
    {"FLOP rate", "A / B", {FLOPS, SECONDS}, SONDE_FORMAT_UNIT, .unit = "FLOP/s"},
    // The factor is the processor's peak in a cycle: here that of two 256-bit FMA units, in
    // doubles.
    {"Waste", "16 * A - B", {SONDE_CYCLE_NAMES, FLOPS}, SONDE_FORMAT_UNIT, .unit = "FLOP"},
    {"Time per call",
     "\"CPU time (I)\" / \"Calls (E)\"",
     {"CPU time", "Calls"},
     SONDE_FORMAT_UNIT,
     .is_standing = TRUE,
     .unit = "s"},
    {"Wait share", "A / (A + B)", {"Wait time", "CPU time"}, SONDE_FORMAT_PERCENT},
};

int sonde_find_measured_metric(const SondeDatabase *database, const char *names) {
  g_autofree char *source = g_strdup_printf("^(%s)(:Sum|:u)?$", names);
  guint count;
  const SondeMetric *metrics = sonde_database_get_metrics(database, &count);
  g_autoptr(GRegex) pattern = g_regex_new(source, G_REGEX_CASELESS, 0, NULL);
  for (guint i = 0; i < count; i++)
    if (g_regex_match(pattern, metrics[i].name, 0, NULL))
      return (int)i;
  return -1;
}

static char *dup_quoted_input(const SondeDatabase *database, const char *names) {
  int metric = sonde_find_measured_metric(database, names);
  return metric < 0 ? NULL
                    : sonde_formula_quote(sonde_database_get_metrics(database, NULL)[metric].name);
}

static GPtrArray *list_presets(const SondeDatabase *database, gboolean only_standing) {
  GPtrArray *list = sonde_definitions_new();
  for (gsize i = 0; i < G_N_ELEMENTS(presets); i++) {
    if (only_standing && !presets[i].is_standing)
      continue;
    g_autofree char *a = dup_quoted_input(database, presets[i].inputs[0]);
    g_autofree char *b = dup_quoted_input(database, presets[i].inputs[1]);
    if (!a || !b)
      continue;
    g_autoptr(GString) formula = g_string_new(NULL);
    for (const char *at = presets[i].formula; *at; at++)
      g_string_append(formula, (*at == 'A' ? a : *at == 'B' ? b : (char[]){*at, 0}));
    g_ptr_array_add(list,
                    sonde_definition_copy(&(SondeDefinition){
                        (char *)presets[i].name, formula->str,
                        (char *)(presets[i].unit ? presets[i].unit : ""), presets[i].format}));
  }
  return list;
}

GPtrArray *sonde_list_presets(const SondeDatabase *database) {
  return list_presets(database, FALSE);
}

GPtrArray *sonde_list_standing_presets(const SondeDatabase *database) {
  return list_presets(database, TRUE);
}
