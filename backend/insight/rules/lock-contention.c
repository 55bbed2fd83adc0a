// Threads queue for a lock.
#include "../rule.h"

void sonde_rule_lock_contention(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  g_autofree double *blame = sonde_evidence_dup_blame(evidence, SONDE_AT_LOCK, SONDE_AT_LOCK),
                    *locked_out = sonde_evidence_new_weights(evidence);
  double waited = sonde_evidence_add_up(evidence, blame), seconds = waited / evidence->n_threads;
  if (!sonde_inquiry_matters(self, seconds))
    return;
  // A holder may be blocked itself, and that is no waiting for the lock.
  for (guint32 context = 0; context < evidence->tree->n_contexts; context++)
    locked_out[context] = blame[context] > 0 ? 0 : evidence->idle[context];
  g_auto(SondeScopeSums) sums = sonde_sum_by_scope(evidence, blame);
  guint32 node = sonde_find_culprit(evidence, &sums, locked_out);
  if (!node || sums.weights[evidence->tree->nodes[node].scope] < 0.3 * waited)
    node = sonde_call_tree_get_caller(evidence->tree,
                                      sonde_find_dearest_call(evidence, locked_out, &(double){0}));
  sonde_inquiry_report(
      self,
      (SondeFinding){"lock-contention", _("Lock contention"),
                     _("Move work out of the locked section, give each thread data of its own and "
                       "merge at the end, or split the lock."),
                     seconds, node},
      _("Threads waited %s in all for locks, %s of it while the holder was in %s."),
      sonde_inquiry_spell(self, waited, "s"),
      sonde_inquiry_spell(self, sums.weights[evidence->tree->nodes[node].scope], "s"),
      sonde_inquiry_name(self, node));
}
