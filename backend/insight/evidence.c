#include "evidence.h"

#include "query/definition.h"

#include <math.h>

// `idle` may be NULL.
static void split_cells(const SondeEvidence *self, const double *ns, double *useful, double *idle) {
  for (SondeCell cell = 2; cell < 2 * self->tree->n_contexts; cell++) {
    if (ns[cell] == 0)
      continue;
    double *sums = sonde_activity_is_useful(sonde_lens_get_key(self->states, cell)) ? useful : idle;
    if (sums)
      sums[sonde_cell_get_context(cell)] += ns[cell] / 1e9;
  }
}

static gboolean read_trace(SondeEvidence *self, const SondeJob *job) {
  if (!sonde_balance_measure(&self->balance, self->costs, job, NULL))
    return FALSE;
  self->states = sonde_lens_ref(self->balance.states);
  const SondeThreadTime *threads = (const SondeThreadTime *)self->balance.threads->data;
  for (guint i = 0; i < self->balance.threads->len; i++) {
    self->n_ranks += i && threads[i].who->rank != threads[i - 1].who->rank;
    if (!self->busiest ||
        sonde_thread_time_get_useful(&threads[i]) > sonde_thread_time_get_useful(self->busiest))
      self->busiest = &threads[i];
    for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++)
      self->by_activity[activity] += threads[i].seconds[activity];
  }
  if (!self->busiest)
    return TRUE;
  self->n_threads = self->balance.threads->len;
  self->elapsed = sonde_balance_get_efficiency(&self->balance, SONDE_EFFICIENCY_ELAPSED);
  split_cells(self, self->balance.ns_by_cell, self->useful, self->idle);
  g_autoptr(GArray) one = g_array_new(FALSE, FALSE, sizeof(guint32));
  SondeRegion region = self->costs->region;
  region.profiles = g_array_append_val(one, self->busiest->profile);
  g_autofree double *ns = sonde_trace_split_time(self->tree->trace, &region, NULL, job, NULL);
  if (ns)
    split_cells(self, ns, self->critical, NULL);
  return ns != NULL;
}

// Each thread is taken to have had an equal share, and to have run all the time.
static void read_sums(SondeEvidence *self) {
  const SondeCosts *costs = self->costs;
  const char *unit = costs->n_metrics ? costs->metrics[costs->main_metric].unit : "";
  if (!g_str_has_suffix(unit, "s") || !sonde_costs_knows(costs, costs->main_metric))
    return;
  const double *own = costs->own->pdata[costs->main_metric],
               scale = g_str_equal(unit, "s") ? 1 : 1e-6;
  self->states = sonde_lens_new(self->tree, NULL, (SondeFocus){.is_by_state = TRUE});
  self->n_threads = MAX(costs->region.profiles->len, 1);
  self->n_ranks = MAX(sonde_database_count_ranks(self->tree->database), 1);
  for (guint32 context = 1; context < self->tree->n_contexts; context++) {
    SondeActivity activity = sonde_lens_get_key(self->states, 2 * context);
    (sonde_activity_is_useful(activity) ? self->useful : self->idle)[context] =
        own[context] * scale;
    self->critical[context] = self->useful[context] / self->n_threads;
    self->by_activity[activity] += own[context] * scale;
    self->elapsed += own[context] * scale / self->n_threads;
  }
}

SondeEvidence *sonde_evidence_new(SondeCosts *costs, const SondeJob *job) {
  SondeCallTree *tree = sonde_call_tree_get_whole(costs->tree);
  g_autoptr(SondeEvidence) self = g_new(SondeEvidence, 1);
  *self = (SondeEvidence){tree == costs->tree ? sonde_costs_ref(costs)
                                              : sonde_costs_new_for_tree(costs, tree),
                          tree,
                          sonde_database_get_facts(tree->database),
                          sonde_classify_scopes(tree),
                          .n_threads = 1,
                          .n_ranks = 1};
  self->useful = sonde_evidence_new_weights(self);
  self->idle = sonde_evidence_new_weights(self);
  self->critical = sonde_evidence_new_weights(self);

  if (!sonde_database_has_trace(tree->database))
    read_sums(self);
  else if (!read_trace(self, job))
    return NULL;
  return g_steal_pointer(&self);
}

void sonde_evidence_free(SondeEvidence *self) {
  sonde_costs_unref(self->costs);
  sonde_balance_clear(&self->balance);
  g_clear_pointer(&self->states, sonde_lens_unref);
  g_free(self->libraries);
  g_free(self->useful);
  g_free(self->idle);
  g_free(self->critical);
  g_free(self);
}

const double *sonde_evidence_find_metric(const SondeEvidence *self, const char *pattern) {
  int metric = sonde_find_measured_metric(self->tree->database, pattern);
  return metric < 0 ? NULL : self->costs->own->pdata[metric];
}

double *sonde_evidence_dup_blame(const SondeEvidence *self, SondeWaitPlace first,
                                 SondeWaitPlace last) {
  double *blame = sonde_evidence_new_weights(self);
  for (SondeTallyScan scan = sonde_evidence_scan(self, SONDE_KINDS(BLAME, BLAME));
       sonde_tally_scan_next(&scan);)
    if (scan.tally.subject >= first && scan.tally.subject <= last)
      blame[scan.tally.place] += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
  return blame;
}

double *sonde_evidence_new_useful_part(const SondeEvidence *self, const double *seconds) {
  double *part = sonde_evidence_new_weights(self);
  for (guint32 context = 0; context < self->tree->n_contexts; context++)
    part[context] = fmin(seconds[context], self->useful[context]) / self->n_ranks;
  return part;
}

double sonde_evidence_add_up(const SondeEvidence *self, const double *weights) {
  double sum = 0;
  for (guint32 context = 0; weights && context < self->tree->n_contexts; context++)
    sum += weights[context];
  return sum;
}

double sonde_evidence_measure_lead(const SondeEvidence *self) {
  return sonde_thread_time_get_useful(self->busiest) -
         sonde_evidence_add_up(self, self->useful) / self->n_threads;
}
