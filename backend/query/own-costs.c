#include "own-costs.h"

#include <glib/gi18n.h>
#include <math.h>

// Only inclusive values are complete in every database, so the rest is derived from them.
static void subtract_children(const SondeDatabase *database, double *column) {
  guint count;
  const SondeContext *contexts = sonde_database_get_contexts(database, &count);
  g_autofree double *children = g_new0(double, count);
  for (guint i = count; i-- > 0;) {
    if (column[i] == 0 && children[i] == 0)
      continue;
    double own = column[i] - children[i], rounding = fabs(column[i]) * 1e-13;
    children[contexts[i].parent] += column[i];
    column[i] = fabs(own) > rounding ? own : 0;
  }
}

GPtrArray *sonde_read_own_costs(const SondeDatabase *database, const GArray *profiles,
                                const SondeJob *job, GError **error) {
  guint n_metrics, n_contexts;
  sonde_database_get_metrics(database, &n_metrics);
  sonde_database_get_contexts(database, &n_contexts);
  g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
  while (columns->len < n_metrics)
    g_ptr_array_add(columns, g_new0(double, n_contexts));
  for (guint i = 0, count = profiles ? profiles->len : 1; i < count; i++)
    if (!sonde_job_advance(job, _("Adding up threads"), i, count, error) ||
        !sonde_database_add_inclusive(
            database, profiles ? g_array_index(profiles, guint32, i) : SONDE_ALL_PROFILES,
            (double **)columns->pdata, error))
      return NULL;
  for (guint metric = 0; metric < n_metrics; metric++)
    subtract_children(database, columns->pdata[metric]);
  return g_steal_pointer(&columns);
}

gboolean sonde_find_trace_scale(const SondeDatabase *database, SondeTrace *trace, guint metric,
                                SondeTraceScale *scale) {
  if (sonde_database_has_weights(database)) {
    const GArray *metrics = sonde_database_get_facts(database)->metrics;
    *scale = (SondeTraceScale){metrics->len, metric, NULL,
                               (double)g_array_index(metrics, SondeMetricFacts, metric).resolution};
    return TRUE;
  }
  const GPtrArray *rates = sonde_trace_get_rates(trace, NULL, NULL);
  *scale = (SondeTraceScale){2, 0, rates ? rates->pdata[metric] : NULL, 1};
  return scale->rates != NULL;
}

GPtrArray *sonde_trace_own_costs(const SondeDatabase *database, SondeTrace *trace,
                                 const SondeRegion *region, guint thinning, const SondeJob *job,
                                 GError **error) {
  gboolean is_weighed = sonde_database_has_weights(database);
  if (!is_weighed && !sonde_trace_get_rates(trace, job, error))
    return NULL;
  g_autofree double *sums = (is_weighed ? sonde_trace_add_up_weights : sonde_trace_add_up_time)(
      trace, region, thinning, job, error);
  if (!sums)
    return NULL;
  guint n_metrics, n_contexts;
  sonde_database_get_metrics(database, &n_metrics);
  sonde_database_get_contexts(database, &n_contexts);
  GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
  for (guint metric = 0; metric < n_metrics; metric++) {
    SondeTraceScale scale;
    double *column =
        sonde_find_trace_scale(database, trace, metric, &scale) ? g_new(double, n_contexts) : NULL;
    for (guint i = 0; column && i < n_contexts; i++)
      column[i] = sonde_trace_scale_apply(&scale, sums, i);
    g_ptr_array_add(columns, column);
  }
  return columns;
}
