// So many short kernels that launching them takes about as long as running them.
#include "../rule.h"

void sonde_rule_tiny_kernels(SondeInquiry *self) {
  const double launch_seconds = 5e-6, tiny_seconds = 10e-6;
  const SondeEvidence *evidence = self->evidence;
  const SondeContext *contexts = sonde_database_get_contexts(evidence->tree->database, NULL);
  g_autofree double *counts = sonde_evidence_new_weights(evidence);
  double running = 0;
  for (SondeTallyScan scan = sonde_evidence_scan(evidence, SONDE_KINDS(GPU_KERNEL, GPU_KERNEL));
       sonde_tally_scan_next(&scan);) {
    double count = sonde_tally_scan_take(&scan, scan.tally.amounts.calls),
           seconds = sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    if (seconds >= count * tiny_seconds)
      continue;
    counts[contexts[scan.tally.place].parent] += count;
    running += seconds;
  }
  double count = sonde_evidence_add_up(evidence, counts), at_call,
         seconds = count * launch_seconds / evidence->n_ranks;
  guint32 call = count > 0 ? sonde_find_dearest_call(evidence, counts, &at_call) : 0;
  if (call && sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(
        self,
        (SondeFinding){"tiny-kernels", _("Many tiny kernels"),
                       _("Fuse neighbouring kernels, give each launch more of the data, or replay "
                         "the sequence as a CUDA graph."),
                       seconds, .call = call},
        _("%s kernels run for only %s each on average, and a launch costs about %s. %s launches %s "
          "of them."),
        sonde_inquiry_spell(self, count, ""), sonde_inquiry_spell(self, running / count, "s"),
        sonde_inquiry_spell(self, launch_seconds, "s"), sonde_inquiry_name_caller(self, call),
        sonde_inquiry_spell(self, at_call / count, SONDE_SHARE_UNIT));
}
