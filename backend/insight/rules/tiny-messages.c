// So many small messages that their latency, and not their bytes, takes the time.
#include "../rule.h"
#include "query/wording.h"

void sonde_rule_tiny_messages(SondeInquiry *self) {
  enum { TINY_BYTES = 512, LEAST_RATE = 2000 };
  const double most_latency = 10e-6;
  const SondeEvidence *evidence = self->evidence;
  g_autofree double *counts = sonde_evidence_new_weights(evidence),
                    *blame = sonde_evidence_dup_blame(evidence, SONDE_AT_MESSAGE, SONDE_AT_MESSAGE);
  double bytes = 0, spent = -sonde_evidence_add_up(evidence, blame);
  for (SondeTallyScan scan = sonde_evidence_scan(evidence, SONDE_KINDS(MPI, GET));
       sonde_tally_scan_next(&scan);) {
    if (scan.tally.size_class > sonde_size_class(TINY_BYTES - 1))
      continue;
    // A call that moves nothing itself and is quick belongs to these messages too.
    spent += fmin(sonde_tally_scan_take(&scan, scan.tally.amounts.ns) / 1e9,
                  sonde_tally_scan_take(&scan, scan.tally.amounts.calls) * most_latency);
    if (scan.tally.kind == SONDE_TALLY_SEND || scan.tally.kind == SONDE_TALLY_GET) {
      counts[scan.tally.place] += sonde_tally_scan_take(&scan, scan.tally.amounts.transfers);
      bytes += sonde_tally_scan_take(&scan, scan.tally.amounts.bytes);
    }
  }
  double count = sonde_evidence_add_up(evidence, counts), at_call,
         seconds = spent / evidence->n_ranks;
  guint32 call = sonde_find_dearest_call(evidence, counts, &at_call);
  g_autofree char *how_many = g_strconcat(
      sonde_facts_get_number(evidence->facts, "estimated_mpi_calls") > 0 ? SONDE_ESTIMATE_SIGN : "",
      sonde_inquiry_spell(self, count, ""), NULL);
  if (call && count >= LEAST_RATE * evidence->elapsed * evidence->n_ranks &&
      sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(self,
                         (SondeFinding){"tiny-messages", _("Many tiny messages"),
                                        _("Gather what goes to one peer in a buffer and send it as "
                                          "one message, or use a collective."),
                                        seconds, .call = call},
                         _("%s messages carry only %s each on average. %s sends %s of them."),
                         how_many, sonde_inquiry_spell(self, bytes / count, "B"),
                         sonde_inquiry_name_caller(self, call),
                         sonde_inquiry_spell(self, at_call / count, SONDE_SHARE_UNIT));
}
