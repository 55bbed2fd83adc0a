// An OpenMP program works outside its parallel regions.
#include "../rule.h"

void sonde_rule_serial(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  const double *serial = sonde_evidence_find_metric(evidence, "Serial time"),
               *parallel = sonde_evidence_find_metric(evidence, "OpenMP work");
  double team_size = (double)evidence->n_threads / evidence->n_ranks;
  if (!serial || !parallel || team_size <= 1)
    return;
  g_autofree double *working = sonde_evidence_new_useful_part(evidence, serial);
  g_auto(SondeScopeSums) sums = sonde_sum_by_scope(evidence, working);
  guint32 node = sonde_find_culprit(evidence, &sums, parallel);
  double alone = sonde_evidence_add_up(evidence, working), seconds = alone * (1 - 1 / team_size);
  if (node && sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(
        self,
        (SondeFinding){"serial", _("Serial section"),
                       _("Make that code a parallel loop too, or overlap it with parallel work in "
                         "a task. More threads cannot shorten it."),
                       seconds, node},
        _("For %s one thread works outside all parallel regions while the rest idle, %s of that in "
          "%s."),
        sonde_inquiry_spell(self, alone, "s"),
        sonde_inquiry_spell(self, sums.weights[evidence->tree->nodes[node].scope], "s"),
        sonde_inquiry_name(self, node));
}
