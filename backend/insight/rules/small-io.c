// Files are read or written in pieces so small that the calls, and not the bytes, take the time.
#include "../rule.h"

void sonde_rule_small_io(SondeInquiry *self) {
  enum { SMALL_BYTES = 1024, LEAST_COUNT = 1000 };
  const SondeEvidence *evidence = self->evidence;
  g_autofree double *times = sonde_evidence_new_weights(evidence);
  double count = 0, bytes = 0;
  for (SondeTallyScan scan = sonde_evidence_scan(evidence, SONDE_KINDS(READ, WRITE));
       sonde_tally_scan_next(&scan);) {
    const char *name = sonde_database_get_subject(evidence->tree->database, scan.tally.subject);
    // A pipe or a socket is slow because of its other end.
    if (scan.tally.size_class > sonde_size_class(SMALL_BYTES - 1) || (name && *name == '<'))
      continue;
    times[scan.tally.place] += sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9;
    count += sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
    bytes += sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
  }
  double spent = sonde_evidence_add_up(evidence, times), at_call;
  guint32 call = sonde_find_dearest_call(evidence, times, &at_call);
  if (call && count >= LEAST_COUNT && sonde_inquiry_matters(self, spent / evidence->n_ranks))
    sonde_inquiry_report(
        self,
        (SondeFinding){"small-io", _("Small reads and writes"),
                       _("Gather the data in memory and move it in blocks of a megabyte or more. "
                         "Write numbers in binary, not as text."),
                       spent / evidence->n_ranks, .call = call},
        _("%s reads and writes move only %s each on average, and take %s. %s of that is in %s."),
        sonde_inquiry_spell(self, count, ""), sonde_inquiry_spell(self, bytes / count, "B"),
        sonde_inquiry_spell(self, spent, "s"),
        sonde_inquiry_spell(self, at_call / spent, SONDE_SHARE_UNIT),
        sonde_inquiry_name_caller(self, call));
}
