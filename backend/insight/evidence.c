#include "evidence.h"

#include "query/definition.h"

static gboolean is_useful(SondeActivity activity) {
  return activity == SONDE_ACTIVITY_COMPUTING || activity == SONDE_ACTIVITY_IO;
}

// `idle` may be NULL.
static gboolean add_up_trace(const SondeEvidence *self, const SondeLens *states,
                             const GArray *profiles, double *useful, double *idle,
                             const SondeJob *job) {
  SondeRegion region = {profiles, self->costs->region.from_ns, self->costs->region.to_ns};
  g_autofree double *times = sonde_trace_add_up_time(self->tree->trace, &region, 1, job, NULL);
  for (SondeCell cell = 2; times && cell < 2 * self->tree->n_contexts; cell++) {
    double *sums = times[cell] == 0                              ? NULL
                   : is_useful(sonde_lens_get_key(states, cell)) ? useful
                                                                 : idle;
    if (sums)
      sums[sonde_cell_get_context(cell)] += times[cell] / 1e9;
  }
  return times != NULL;
}

static gboolean read_trace(SondeEvidence *self, const SondeLens *states, const SondeJob *job) {
  if (!sonde_balance_measure(&self->balance, self->costs, job, NULL))
    return FALSE;
  const SondeThreadTime *threads = (const SondeThreadTime *)self->balance.threads->data;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(guint32)),
                    one = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < self->balance.threads->len; i++) {
    g_array_append_val(all, threads[i].profile);
    self->n_ranks += i && threads[i].who->rank != threads[i - 1].who->rank;
    if (!self->busiest ||
        sonde_thread_time_get_useful(&threads[i]) > sonde_thread_time_get_useful(self->busiest))
      self->busiest = &threads[i];
    for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++)
      self->by_activity[activity] += threads[i].seconds[activity];
  }
  if (!self->busiest)
    return TRUE;
  self->n_threads = all->len;
  self->elapsed = sonde_balance_get_efficiency(&self->balance, SONDE_EFFICIENCY_ELAPSED);
  return add_up_trace(self, states, all, self->useful, self->idle, job) &&
         add_up_trace(self, states, g_array_append_val(one, self->busiest->profile), self->critical,
                      NULL, job);
}

// Each thread is taken to have had an equal share, and to have run all the time.
static void read_sums(SondeEvidence *self, const SondeLens *states) {
  const SondeCosts *costs = self->costs;
  const char *unit = costs->n_metrics ? costs->metrics[costs->main_metric].unit : "";
  if (!g_str_has_suffix(unit, "s") || !sonde_costs_knows(costs, costs->main_metric))
    return;
  const double *own = costs->own->pdata[costs->main_metric],
               scale = g_str_equal(unit, "s") ? 1 : 1e-6;
  self->n_threads = MAX(costs->region.profiles->len, 1);
  self->n_ranks = MAX(sonde_database_count_ranks(self->tree->database), 1);
  for (guint32 context = 1; context < self->tree->n_contexts; context++) {
    SondeActivity activity = sonde_lens_get_key(states, 2 * context);
    (is_useful(activity) ? self->useful : self->idle)[context] = own[context] * scale;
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
  g_autoptr(SondeLens) states = sonde_lens_new(tree, NULL, (SondeFocus){.is_by_state = TRUE});
  if (!sonde_database_has_trace(tree->database))
    read_sums(self, states);
  else if (!read_trace(self, states, job))
    return NULL;
  return g_steal_pointer(&self);
}

void sonde_evidence_free(SondeEvidence *self) {
  sonde_costs_unref(self->costs);
  sonde_balance_clear(&self->balance);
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

double sonde_evidence_add_up(const SondeEvidence *self, const double *weights) {
  double sum = 0;
  for (guint32 context = 0; weights && context < self->tree->n_contexts; context++)
    sum += weights[context];
  return sum;
}
