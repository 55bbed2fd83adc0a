// Memory that is never freed piles up over the run. What a program allocates once and keeps to its
// end does no harm, and is left alone.
#include "../rule.h"

void sonde_rule_leak(SondeInquiry *self) {
  enum { LEAST_BYTES = 1 << 20, LEAST_BLOCKS = 10 };
  const SondeEvidence *evidence = self->evidence;
  const double *allocations = sonde_evidence_find_metric(evidence, "Allocations"),
               *allocated = sonde_evidence_find_metric(evidence, "Bytes allocated");
  if (!allocations || !allocated)
    return;
  g_autofree double *leaked = sonde_evidence_new_weights(evidence);
  for (SondeTallyScan scan = sonde_evidence_scan(evidence, SONDE_KINDS(LEAK, LEAK));
       sonde_tally_scan_next(&scan);) {
    guint32 context = scan.tally.place;
    double bytes = sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    if ((double)(scan.tally.to_ns - scan.tally.from_ns) / 1e9 >= 0.3 * evidence->elapsed &&
        bytes * allocations[context] >= LEAST_BLOCKS * allocated[context])
      leaked[context] += bytes;
  }
  double bytes;
  guint32 call = sonde_find_dearest_call(evidence, leaked, &bytes);
  if (call && bytes >= LEAST_BYTES)
    sonde_inquiry_report(self,
                         (SondeFinding){"leak", _("Growing leak"),
                                        _("Free each block after its last use. This costs no time "
                                          "yet, but a longer run will exhaust the memory."),
                                        .call = call},
                         _("%s keeps allocating memory that is never freed: %s by the end."),
                         sonde_inquiry_name_caller(self, call),
                         sonde_inquiry_spell(self, bytes, "B"));
}
