// A derived metric as the user gives it, and where such are kept.
#pragma once

#include "database/database.h"

typedef enum {
  SONDE_FORMAT_NUMBER,
  SONDE_FORMAT_PERCENT, // 0.25 reads 25%.
  SONDE_FORMAT_UNIT,
} SondeFormat;

// Its strings are never NULL.
typedef struct {
  char *name, *formula, *unit;
  SondeFormat format;
  gboolean is_for_all_runs;
} SondeDefinition;

SondeDefinition *sonde_definition_copy(const SondeDefinition *definition);
void sonde_definition_free(SondeDefinition *definition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeDefinition, sonde_definition_free)

// An empty list that owns its definitions.
GPtrArray *sonde_definitions_new(void);

// A copy of the list in which `definition` has the place of the one named `old_name`, or else the
// last. Either may be NULL.
GPtrArray *sonde_definitions_replace(const GPtrArray *list, const char *old_name,
                                     const SondeDefinition *definition);

// The standing presets, those saved for all runs, and then those saved with this one.
GPtrArray *sonde_definitions_load(const SondeDatabase *database, GError **error);

// Saves `definition` in place of `old`. Either may be NULL.
gboolean sonde_definition_save(const SondeDatabase *database, const SondeDefinition *old,
                               const SondeDefinition *definition, GError **error);

// The usual derived metrics whose inputs this run has.
GPtrArray *sonde_list_presets(const SondeDatabase *database);

// Those of them that it shows unasked.
GPtrArray *sonde_list_standing_presets(const SondeDatabase *database);

// What counters go by, for the function below.
#define SONDE_CYCLE_NAMES "cycles|cpu-cycles|PAPI_TOT_CYC|PERF_COUNT_HW_CPU_CYCLES"
#define SONDE_INSTRUCTION_NAMES "instructions|PAPI_TOT_INS|PERF_COUNT_HW_INSTRUCTIONS"
#define SONDE_BRANCH_MISS_NAMES "branch-misses|PAPI_BR_MSP|PERF_COUNT_HW_BRANCH_MISSES"

// The first whose whole name matches a regular expression, or -1.
int sonde_find_measured_metric(const SondeDatabase *database, const char *names);
