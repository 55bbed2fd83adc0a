// Threads that are not bound move from processor to processor, and leave their caches behind.
#include "../rule.h"

void sonde_rule_binding(SondeInquiry *self) {
  enum { LEAST_MOVES_A_SECOND = 20 };
  const double refill_seconds = 0.0005;
  const SondeEvidence *evidence = self->evidence;
  double moves = sonde_facts_get_number(evidence->facts, "migrations"),
         each = moves / evidence->n_threads;
  gboolean is_parallel =
      evidence->n_ranks > 1 || sonde_evidence_find_metric(evidence, "OpenMP work");
  // The moves are counted only for the run as a whole.
  if (is_parallel && sonde_costs_are_whole(evidence->costs) &&
      each >= LEAST_MOVES_A_SECOND * fmax(evidence->elapsed, 0.5))
    sonde_inquiry_report(
        self,
        (SondeFinding){"binding", _("Threads are not bound"),
                       _("Set OMP_PROC_BIND=true and OMP_PLACES=cores, and bind ranks with “mpirun "
                         "--bind-to core” or “srun --cpu-bind=cores”."),
                       each * refill_seconds},
        _("Threads moved to another processor at least %s times, and had to fill its caches "
          "again."),
        sonde_inquiry_spell(self, moves, ""));
}
