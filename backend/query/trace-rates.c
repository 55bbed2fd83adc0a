#include "trace-rates.h"

#include "own-costs.h"

// A trace is taken by a clock or by the cycle counter. When bytes or misses happened, it cannot
// say.
static gboolean may_follow_time(const SondeMetric *metric) {
  return g_str_has_suffix(metric->unit, "s") ||
         g_regex_match_simple(
             "^(perf::)?((cpu.|PERF_COUNT_HW_CPU_)?cycles|PAPI_TOT_CYC|(cpu|task)-clock)",
             metric->name, G_REGEX_CASELESS, 0);
}

static gboolean is_of_gpu(const SondeMetric *metric) {
  return g_regex_match_simple("^G(PUOP|KER|[XI]COPY|MEM|MSET|SYNC)", metric->name, 0, 0);
}

typedef struct {
  guint32 context;
  guint32 distance; // In calls.
} Clock;

// For each context: itself if it is traced, else the longest traced below it, else its parent's.
static Clock *find_clocks(const SondeContext *contexts, guint count, const double *times) {
  Clock *clocks = g_new0(Clock, count);
  for (guint32 i = count; i-- > 1;) {
    guint32 *longest = &clocks[i].context, *above = &clocks[contexts[i].parent].context;
    *longest = times[2 * (gsize)i] > times[2 * (gsize)*longest] ? i : *longest;
    *above = times[2 * (gsize)*longest] > times[2 * (gsize)*above] ? *longest : *above;
  }
  for (guint32 i = 1; i < count; i++)
    if (!clocks[i].context) {
      clocks[i] = clocks[contexts[i].parent];
      clocks[i].distance += contexts[i].kind == SONDE_CONTEXT_ENTRY
                                ? count
                                : contexts[i].relation == SONDE_RELATION_CALL;
    }
  for (guint32 i = 1; i < count; i++)
    clocks[i].context = times[2 * (gsize)i] > 0 ? i : clocks[i].context;
  return clocks;
}

static void free_rates(gpointer data) {
  SondeRates *rates = data;
  if (!rates)
    return;
  g_free(rates->per_ns);
  g_free(rates->clocks);
  g_free(rates->first_follower);
  g_free(rates->next_follower);
  g_free(rates);
}

// NULL if much of the cost has no clock nearby.
static SondeRates *new_rates(const SondeDatabase *database, const double *times,
                             const double *own) {
  enum { NEAR_CALLS = 2 };
  guint count;
  const SondeContext *contexts = sonde_database_get_contexts(database, &count);
  g_autofree Clock *clocks = find_clocks(contexts, count, times);
  double total = own[0], astray = own[0];
  for (guint32 i = 1; i < count; i++) {
    total += own[i];
    astray += !clocks[i].context || clocks[i].distance > NEAR_CALLS ? own[i] : 0;
  }
  if (astray > 0.1 * total)
    return NULL;
  SondeRates *rates = g_new(SondeRates, 1);
  *rates = (SondeRates){g_new0(double, count), g_new0(guint32, count), g_new0(guint32, count),
                        g_new0(guint32, count)};
  for (guint32 i = 1; i < count; i++) {
    guint32 clock = clocks[i].context;
    if (own[i] == 0 || !clock)
      continue;
    rates->per_ns[i] = own[i] / times[2 * (gsize)clock];
    rates->clocks[i] = clock;
    rates->next_follower[i] = rates->first_follower[clock];
    rates->first_follower[clock] = i;
  }
  return rates;
}

GPtrArray *sonde_find_rates(const SondeDatabase *database, const double *cpu_times,
                            const double *gpu_times, GError **error) {
  g_autoptr(GPtrArray) own = sonde_read_own_costs(database, NULL, NULL, error);
  if (!own)
    return NULL;
  const SondeMetric *metrics = sonde_database_get_metrics(database, NULL);
  GPtrArray *rates = g_ptr_array_new_with_free_func(free_rates);
  for (guint metric = 0; metric < own->len; metric++)
    g_ptr_array_add(rates,
                    may_follow_time(&metrics[metric])
                        ? new_rates(database, is_of_gpu(&metrics[metric]) ? gpu_times : cpu_times,
                                    own->pdata[metric])
                        : NULL);
  return rates;
}
