// By the counters, a hot function needs many cycles for each instruction.
#include "../rule.h"

#include "../assessment.h"

static const struct {
  const char *kind, *title, *advice;
} causes[] = {
    [SONDE_ASSESSED_CPI] =
        {"stalls", N_("Slow instructions"),
         N_("Record again with cache-misses, branch-misses and dTLB-load-misses to see why.")},
    [SONDE_ASSESSED_MEMORY] = {"memory-stalls", N_("Waiting for memory"),
                               N_("Walk arrays in the order in which they lie, work in blocks that "
                                  "fit the cache, and keep together what is used together.")},
    [SONDE_ASSESSED_BRANCHES] = {"branch-stalls", N_("Mispredicted branches"),
                                 N_("Sort or part the data so that a test goes one way for long, "
                                    "or compute both sides and select.")},
    [SONDE_ASSESSED_TLB] =
        {"tlb-stalls", N_("Address translation misses"),
         N_("Shorten the strides, or put large arrays on huge pages with madvise(MADV_HUGEPAGE).")},
    [SONDE_ASSESSED_FLOATING] = {"floating-point-stalls", N_("Waiting for arithmetic"),
                                 N_("Break chains of dependent operations with several partial "
                                    "sums, and avoid divisions.")},
};

void sonde_rule_stalls(SondeInquiry *self) {
  const double poor_cpi = 1.5, good_cpi = 0.5;
  const SondeEvidence *evidence = self->evidence;
  g_autoptr(SondeListing) functions = sonde_assess_functions(evidence);
  for (guint i = 0; i < functions->rows->len; i++) {
    const SondeListingRow *row = sonde_listing_get(functions, i);
    double cpi = row->cells[SONDE_ASSESSED_CPI].number, explained = 0.3 * cpi;
    guint cause = SONDE_ASSESSED_CPI;
    for (guint column = SONDE_ASSESSED_MEMORY; column < functions->n_columns; column++) {
      cause = row->cells[column].number > explained ? column : cause;
      explained = fmax(explained, row->cells[column].number);
    }
    double share = row->cells[SONDE_ASSESSED_SHARE].number *
                   fmin(row->cells[cause].number, cpi - good_cpi) / cpi;
    guint32 node = evidence->tree->node_by_context[row->context];
    if (cpi >= poor_cpi && share >= 0.04)
      sonde_inquiry_report(
          self,
          (SondeFinding){causes[cause].kind, _(causes[cause].title), _(causes[cause].advice),
                         share * evidence->elapsed, node},
          _("%s has %s of the cycles, and needs %.1f for an instruction, which is %s."),
          sonde_inquiry_name(self, node),
          sonde_inquiry_spell(self, row->cells[SONDE_ASSESSED_SHARE].number, SONDE_SHARE_UNIT), cpi,
          row->cells[SONDE_ASSESSED_RATING].text);
  }
}
