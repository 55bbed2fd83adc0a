// The GPU has nothing to do while the CPU computes or does I/O.
#include "../rule.h"

void sonde_rule_gpu_idle(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  const double *idle = sonde_evidence_find_metric(evidence, "GPU idle"),
               *busy = sonde_evidence_find_metric(evidence, "GPU time");
  if (!idle || sonde_evidence_add_up(evidence, busy) == 0)
    return;
  g_autofree double *working = sonde_evidence_new_useful_part(evidence, idle);
  g_auto(SondeScopeSums) sums = sonde_sum_by_scope(evidence, working);
  guint32 node = sonde_find_culprit(evidence, &sums, busy);
  double seconds = sonde_evidence_add_up(evidence, working);
  if (node && seconds >= 0.2 * evidence->elapsed && sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(
        self,
        (SondeFinding){"gpu-idle", _("Idle GPU"),
                       _("Move that work to the GPU too, or launch the next kernels before it, so "
                         "that the two overlap."),
                       seconds, node},
        _("For %s the GPU has nothing to do while the CPU works, %s of that in %s."),
        sonde_inquiry_spell(self, seconds, "s"),
        sonde_inquiry_spell(self, sums.weights[evidence->tree->nodes[node].scope], "s"),
        sonde_inquiry_name(self, node));
}
