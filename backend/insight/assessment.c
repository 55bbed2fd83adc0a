#include "assessment.h"

#include "query/definition.h"
#include "query/wording.h"

#include <glib/gi18n.h>

// The cycles that one event costs.
static const struct {
  const char *names;
  guint column;
  double cycles;
} causes[] = {
    {"PAPI_L1_DCM|L1-dcache-load-misses", SONDE_ASSESSED_MEMORY, 12},
    {"PAPI_L2_[DT]CM", SONDE_ASSESSED_MEMORY, 30},
    {"PAPI_L3_TCM|cache-misses|LLC-load-misses|PERF_COUNT_HW_CACHE_MISSES", SONDE_ASSESSED_MEMORY,
     200},
    {SONDE_BRANCH_MISS_NAMES, SONDE_ASSESSED_BRANCHES, 17},
    {"PAPI_TLB_DM|dTLB-load-misses", SONDE_ASSESSED_TLB, 30},
    {"PAPI_TLB_IM|iTLB-load-misses", SONDE_ASSESSED_TLB, 30},
    {"PAPI_FP_INS|PAPI_FP_OPS", SONDE_ASSESSED_FLOATING, 4},
    {"PAPI_FDV_INS", SONDE_ASSESSED_FLOATING, 12},
};

static const char *rate(double cpi) {
  return cpi < 0.5   ? _("great")
         : cpi < 1   ? _("good")
         : cpi < 1.5 ? _("fair")
         : cpi < 3   ? _("poor")
                     : _("bad");
}

// Counters skid by more than an inlined call is long, so these count with their host.
static double *sum_by_function(const SondeEvidence *evidence, const double *own, guint32 *nodes) {
  SondeCallTree *tree = evidence->tree;
  double *sums = g_new0(double, tree->n_scopes);
  for (guint32 context = 1; own && context < tree->n_contexts; context++) {
    guint32 node =
        own[context] > 0 ? sonde_call_tree_find_host(tree, tree->node_by_context[context]) : 0;
    guint32 scope = tree->nodes[node].scope;
    if (nodes && own[context] > sums[scope])
      nodes[scope] = node;
    sums[scope] += own[context];
  }
  return sums;
}

SondeListing *sonde_assess_functions(const SondeEvidence *evidence) {
  enum { NAME_ROOM = 50 };
  static const SondeListingColumn columns[] = {
      {"function", N_("Function")},
      {"share", N_("Cycles"), SONDE_SHARE_UNIT},
      {"cpi", N_("Per instruction"), SONDE_RATIO_UNIT},
      {"rating", N_("Rating")},
      {"memory", N_("Memory"), SONDE_RATIO_UNIT},
      {"branches", N_("Branches"), SONDE_RATIO_UNIT},
      {"tlb", N_("TLB"), SONDE_RATIO_UNIT},
      {"floating point", N_("Floating point"), SONDE_RATIO_UNIT},
      {0}};
  SondeListing *listing = sonde_listing_new(columns);
  SondeCallTree *tree = evidence->tree;
  const double *own_cycles = sonde_evidence_find_metric(evidence, SONDE_CYCLE_NAMES),
               *own_instructions = sonde_evidence_find_metric(evidence, SONDE_INSTRUCTION_NAMES);
  if (!own_cycles || !own_instructions)
    return listing;
  g_autofree guint32 *nodes = g_new0(guint32, tree->n_scopes);
  g_autofree double *cycles = sum_by_function(evidence, own_cycles, nodes),
                    *instructions = sum_by_function(evidence, own_instructions, NULL);
  double total = sonde_evidence_add_up(evidence, own_cycles);
  for (guint32 scope = 1; scope < tree->n_scopes; scope++)
    if (cycles[scope] >= 0.02 * total && cycles[scope] > 0 && instructions[scope] > 0)
      *sonde_listing_reach(listing, listing->rows->len) =
          (SondeListingRow){{{.text = sonde_listing_take_text(
                                  listing, sonde_scope_dup_label(&tree->scopes[scope], NAME_ROOM))},
                             {cycles[scope] / total},
                             {cycles[scope] / instructions[scope]},
                             {.text = rate(cycles[scope] / instructions[scope])}},
                            tree->nodes[nodes[scope]].context};
  for (gsize i = 0; i < G_N_ELEMENTS(causes); i++) {
    g_autofree double *events =
        sum_by_function(evidence, sonde_evidence_find_metric(evidence, causes[i].names), NULL);
    for (guint k = 0; k < listing->rows->len; k++) {
      SondeListingRow *row = sonde_listing_get(listing, k);
      guint32 scope = tree->nodes[tree->node_by_context[row->context]].scope;
      row->cells[causes[i].column].number += events[scope] * causes[i].cycles / instructions[scope];
    }
  }
  sonde_listing_sort(listing, SONDE_ASSESSED_SHARE, TRUE);
  return listing;
}
