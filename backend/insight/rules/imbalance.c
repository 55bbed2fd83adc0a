// Some ranks or threads have more to do than others: over the whole run, or by turns.
#include "../rule.h"

#include "query/wording.h"

// A function that only one thread of a process runs is that thread's job, and no share of a whole.
static guint32 find_excess(const SondeEvidence *evidence, double *most, double *mean) {
  g_auto(SondeScopeSums) own = sonde_sum_by_scope(evidence, evidence->critical),
                         all = sonde_sum_by_scope(evidence, evidence->useful);
  for (guint32 scope = 1; scope < evidence->tree->n_scopes; scope++) {
    gboolean is_shared = evidence->n_ranks == evidence->n_threads ||
                         all.weights[scope] > 1.05 * own.weights[scope] * evidence->n_ranks;
    own.weights[scope] =
        is_shared ? own.weights[scope] - all.weights[scope] / evidence->n_threads : 0;
  }
  guint32 node = sonde_find_culprit(evidence, &own, evidence->idle),
          scope = evidence->tree->nodes[node].scope;
  *mean = all.weights[scope] / evidence->n_threads;
  *most = own.weights[scope] + *mean;
  return node;
}

// Threads that a program starts for one phase after another do not wait for each other.
static gboolean have_begun_together(const SondeEvidence *evidence) {
  const SondeDatabase *database = evidence->tree->database;
  SondeTraceLine busiest = sonde_database_get_trace_line(database, evidence->busiest->profile);
  guint n_together = 0;
  for (guint i = 0; busiest.length && i < evidence->n_threads; i++) {
    SondeTraceLine line = sonde_database_get_trace_line(
        database, g_array_index(evidence->balance.threads, SondeThreadTime, i).profile);
    guint64 from_ns = busiest.elements[0].time_ns,
            to_ns = busiest.elements[busiest.length - 1].time_ns;
    n_together += line.length && line.elements[0].time_ns < from_ns + (to_ns - from_ns) / 4 * 3 &&
                  line.elements[line.length - 1].time_ns > from_ns + (to_ns - from_ns) / 100;
  }
  return evidence->n_ranks == evidence->n_threads || n_together >= 0.75 * evidence->n_threads;
}

void sonde_rule_imbalance(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  if (evidence->n_threads < 2 || !evidence->busiest)
    return;
  SondeFinding finding = {
      "imbalance", _("Load imbalance"),
      _("Share this work out by its cost and not by the number of items, or hand it out in small "
        "pieces as workers come free, as OpenMP’s schedule(dynamic) does. If the shares are equal, "
        "some processors are slower or shared.")};
  double most, mean;
  guint32 node = find_excess(evidence, &most, &mean);
  double lead = sonde_evidence_measure_lead(evidence);
  double steady = node && have_begun_together(evidence) ? fmin(most - mean, lead) : 0;
  g_autofree double *blame =
      sonde_evidence_dup_blame(evidence, SONDE_AT_BARRIER, SONDE_AT_COLLECTIVE);
  double waited = sonde_evidence_add_up(evidence, blame),
         by_turns = waited / evidence->n_threads - sonde_measure_hold_up(evidence);
  if (sonde_inquiry_matters(self, steady) && 1.5 * steady >= by_turns) {
    SondeProfile busiest = *evidence->busiest->who;
    busiest.thread = evidence->n_ranks == evidence->n_threads ? -1 : busiest.thread;
    g_autofree char *who = sonde_profile_dup_label(&busiest, FALSE);
    finding.seconds = steady;
    finding.node = node;
    sonde_inquiry_report(
        self, finding,
        _("%s takes %s on %s, against a mean of %s. The others have to wait for it."),
        sonde_inquiry_name(self, node), sonde_inquiry_spell(self, most, "s"), who,
        sonde_inquiry_spell(self, mean, "s"));
    return;
  }
  g_auto(SondeScopeSums) sums = sonde_sum_by_scope(evidence, blame);
  finding.node = sonde_find_culprit(evidence, &sums, evidence->idle);
  finding.seconds = by_turns;
  if (finding.node && sonde_inquiry_matters(self, finding.seconds))
    sonde_inquiry_report(
        self, finding,
        _("Barriers and collectives waited %s in all for whoever came last, %s of it while that "
          "one was in %s."),
        sonde_inquiry_spell(self, waited, "s"),
        sonde_inquiry_spell(self, sums.weights[evidence->tree->nodes[finding.node].scope], "s"),
        sonde_inquiry_name(self, finding.node));
}
