// More threads are busy than the run was allowed processors.
#include "../rule.h"

static guint count_processors(const SondeFacts *facts) {
  enum { MOST_PROCESSORS = 8192 };
  g_autoptr(GPtrArray) bindings = sonde_facts_list_strings(facts, "bindings"),
                       hosts = sonde_facts_list_strings(facts, "hosts");
  g_ptr_array_add(bindings, NULL);
  g_autofree char *text = g_strjoinv(",", (char **)bindings->pdata);
  g_autoptr(SondeSet) allowed = sonde_set_parse(text, NULL);
  guint count = 0;
  for (int processor = 0; allowed && processor < MOST_PROCESSORS; processor++)
    count += sonde_set_contains(allowed, processor);
  return count * hosts->len;
}

void sonde_rule_oversubscription(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  guint n_processors = count_processors(evidence->facts);
  if (!evidence->busiest || !n_processors || evidence->n_threads <= n_processors)
    return;
  double queued = sonde_measure_queueing(evidence, evidence->busiest);
  // With the same processors, only what they spend on waiting can be won.
  double seconds = fmin(
      queued, evidence->elapsed - sonde_evidence_add_up(evidence, evidence->useful) / n_processors);
  if (queued >= 0.15 * evidence->elapsed && sonde_inquiry_matters(self, queued))
    sonde_inquiry_report(
        self,
        (SondeFinding){
            "oversubscription", _("More threads than processors"),
            _("Start fewer ranks or threads, or let the launcher give each rank a core for each of "
              "its threads, as with “srun --cpus-per-task” or “mpirun --map-by slot:pe=N”."),
            fmax(seconds, 0)},
        ngettext("%u busy threads share %u processor. The busiest stood in the queue for %s.",
                 "%u busy threads share %u processors. The busiest stood in the queue for %s.",
                 n_processors),
        evidence->n_threads, n_processors, sonde_inquiry_spell(self, queued, "s"));
}
