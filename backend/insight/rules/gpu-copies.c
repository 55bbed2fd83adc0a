// Copies between the host and the GPU take longer than the kernels.
#include "../rule.h"

void sonde_rule_gpu_copies(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  g_autofree double *copying = sonde_evidence_new_weights(evidence);
  double computing = 0, bytes = 0;
  for (SondeTallyScan scan = sonde_evidence_scan(evidence, SONDE_KINDS(GPU_KERNEL, GPU_DOWNLOAD));
       sonde_tally_scan_next(&scan);) {
    gboolean is_copy = scan.tally.kind != SONDE_TALLY_GPU_KERNEL;
    *(is_copy ? &copying[scan.tally.place] : &computing) +=
        sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    bytes += is_copy ? sonde_tally_scan_take(&scan, scan.tally.amounts.bytes) : 0;
  }
  double total = sonde_evidence_add_up(evidence, copying), seconds = total / evidence->n_ranks,
         at_call;
  guint32 call = total > computing ? sonde_find_dearest_call(evidence, copying, &at_call) : 0;
  if (call && sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(
        self,
        (SondeFinding){
            "gpu-copies", _("Copies outweigh kernels"),
            _("Keep the data on the GPU between kernels. Copy what must move from pinned "
              "memory, asynchronously, on a stream of its own."),
            seconds, .call = call},
        _("Copying %s to and from the GPU takes %s, and the kernels %s. %s has %s of that "
          "copying."),
        sonde_inquiry_spell(self, bytes, "B"), sonde_inquiry_spell(self, total, "s"),
        sonde_inquiry_spell(self, computing, "s"), sonde_inquiry_name_caller(self, call),
        sonde_inquiry_spell(self, at_call / total, SONDE_SHARE_UNIT));
}
