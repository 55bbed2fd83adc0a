#include "hindrance.h"

#include "study.h"

#include <math.h>

// A processor slows all that a thread does alike. So a call that has clearly grown less than its
// thread sets a limit.
static double measure_common_growth(const SondeCosts *costs, guint pair, guint group,
                                    double sample) {
  const double least_share = 0.1;
  guint own = sonde_column(2 * pair + group, SONDE_INCLUSIVE),
        other = sonde_column(2 * pair + !group, SONDE_INCLUSIVE);
  double total = sonde_costs_get_total(costs, other / 2),
         whole = total > 0 ? sonde_costs_get_total(costs, own / 2) / total : 1, growth = whole;
  const double *thread = NULL;
  for (guint32 id = 1; id < costs->tree->n_nodes; id++) {
    const double *call = sonde_costs_get(costs, id);
    thread = thread && costs->tree->nodes[id].parent ? thread : call;
    if (costs->tree->nodes[id].frame != id || !(call[other] > least_share * total))
      continue;
    double share = call[own] / thread[own], usual = call[other] / thread[other],
           variance = fmax(usual * (1 - usual), 0) * sample * (1 / thread[own] + 1 / thread[other]);
    if (usual - share > 2 * sqrt(variance) + 1e-9)
      growth = fmin(growth, fmax(call[own] / call[other], whole * share / usual));
  }
  return growth;
}

// A core that is known to have been slower may have held back any call.
static double measure_slowness(const SondeStudyRun *own, const SondeStudyRun *other) {
  const double noticeable = 1.1;
  return own->pace > 0 && other->pace > noticeable * own->pace ? other->pace / own->pace : 1;
}

// The pace does not show slower memory. With several runs, their spread does.
static double guess_slowness(const SondeCosts *costs, guint group, double measured) {
  const double most = 1.25 * measured;
  g_autoptr(GArray) metrics = sonde_study_list_metrics(costs->tree->database);
  for (guint pair = 0; pair < metrics->len; pair++) {
    const SondeStudyMetric *metric = &g_array_index(metrics, SondeStudyMetric, pair);
    if (metric->is_main > 0)
      return fmin(fmax(measure_common_growth(costs, pair, group, metric->sample), measured), most);
  }
  return measured;
}

SondeHindrance sonde_measure_hindrance(const SondeCosts *costs, guint group) {
  g_autoptr(GArray) runs = sonde_study_list_runs(costs->tree->database);
  SondeStudyRun sides[2] = {sonde_study_average(runs, 0), sonde_study_average(runs, 1)};
  const SondeStudyRun *own = &sides[group], *other = &sides[!group];
  double measured = measure_slowness(own, other),
         slowed = 1 - 1 / (runs->len == 2 ? guess_slowness(costs, group, measured) : measured),
         queued = fmax(own->queued - other->queued, 0);
  return (SondeHindrance){slowed, queued,
                          fmin(fmax(own->idle - other->idle, 0), (own->size - 1) * queued),
                          queued + slowed * fmin(own->useful, own->elapsed)};
}
