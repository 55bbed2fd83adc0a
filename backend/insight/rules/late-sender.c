// Ranks wait for each other's messages for longer than unequal work and queueing explain.
#include "../rule.h"

void sonde_rule_late_sender(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  if (!evidence->busiest)
    return;
  g_autofree double *blame = sonde_evidence_dup_blame(evidence, SONDE_AT_MESSAGE, SONDE_AT_MESSAGE);
  double waited = sonde_evidence_add_up(evidence, blame);
  double lead = sonde_evidence_measure_lead(evidence);
  double seconds = waited / evidence->n_ranks - lead - sonde_measure_hold_up(evidence);
  if (!sonde_inquiry_matters(self, seconds))
    return;
  g_auto(SondeScopeSums) sums = sonde_sum_by_scope(evidence, blame);
  guint32 node = sonde_find_culprit(evidence, &sums, evidence->idle);
  if (node)
    sonde_inquiry_report(
        self,
        (SondeFinding){"late-sender", _("Late sender"),
                       _("Send as soon as the data is ready, and post receives early with "
                         "MPI_Irecv. Give the waiting rank work that does not need the message."),
                       seconds, node},
        _("Ranks waited %s in all for messages, %s of it while the peer was still in %s."),
        sonde_inquiry_spell(self, waited, "s"),
        sonde_inquiry_spell(self, sums.weights[evidence->tree->nodes[node].scope], "s"),
        sonde_inquiry_name(self, node));
}
