// Hot code was compiled without optimisation.
#include "../rule.h"

// A node of the function whose own instructions have the most.
static guint32 find_dearest(SondeCallTree *tree, const double *seconds) {
  g_autofree double *by_scope = g_new0(double, tree->n_scopes);
  guint32 best = 0;
  for (guint32 context = 1; context < tree->n_contexts; context++) {
    if (seconds[context] == 0)
      continue;
    guint32 host = sonde_call_tree_find_host(tree, tree->node_by_context[context]);
    by_scope[tree->nodes[host].scope] += seconds[context];
    best = by_scope[tree->nodes[host].scope] > by_scope[tree->nodes[best].scope] ? host : best;
  }
  return best;
}

void sonde_rule_unoptimised(SondeInquiry *self) {
  const double usual_gain = 0.8;
  double spent = sonde_evidence_add_up(self->evidence, self->code->unoptimised);
  if (!sonde_inquiry_matters(self, usual_gain * spent))
    return;
  guint32 node = find_dearest(self->evidence->tree, self->code->unoptimised);
  sonde_inquiry_report(self,
                       (SondeFinding){"unoptimised", _("Built without optimisation"),
                                      _("Compile with -O2 or -O3, and keep -g. With CMake, set "
                                        "CMAKE_BUILD_TYPE to RelWithDebInfo."),
                                      usual_gain * spent, node},
                       _("%s goes to code that keeps every variable in memory, as -O0 makes it. "
                         "Most of that is in %s."),
                       sonde_inquiry_spell(self, spent, "s"), sonde_inquiry_name(self, node));
}
