// The allocator takes the time. Samples show this without -e memory.
#include "../rule.h"

#include "query/pattern.h"

void sonde_rule_allocation_churn(SondeInquiry *self) {
  const SondeEvidence *evidence = self->evidence;
  SondeCallTree *tree = evidence->tree;
  g_autoptr(GRegex) allocator =
      g_regex_new("^(_*(GI_+)?(libc_|tc_|je_)?([mc]alloc|realloc|c?free|posix_memalign|aligned_"
                  "alloc)$|_int_(malloc|free)$|operator (new|delete))",
                  G_REGEX_OPTIMIZE, 0, NULL);
  g_autofree guint8 *verdicts = g_new0(guint8, tree->n_scopes); // 1 for no and 2 for yes.
  g_autofree double *times = sonde_evidence_new_weights(evidence);
  for (guint32 context = 1; context < tree->n_contexts; context++)
    for (guint32 frame = evidence->critical[context] > 0 ? sonde_call_tree_get_frame(tree, context)
                                                         : 0;
         frame && times[context] == 0; frame = sonde_call_tree_get_caller(tree, frame)) {
      guint32 scope = tree->nodes[frame].scope;
      verdicts[scope] = verdicts[scope]
                            ? verdicts[scope]
                            : 1 + sonde_pattern_matches(allocator, tree->scopes[scope].name);
      times[context] = verdicts[scope] == 2 ? evidence->critical[context] : 0;
      if (sonde_is_own_function(evidence, scope))
        break;
    }
  double seconds = sonde_evidence_add_up(evidence, times), at_call;
  guint32 call = sonde_find_dearest_call(evidence, times, &at_call);
  if (call && sonde_inquiry_matters(self, seconds))
    sonde_inquiry_report(
        self,
        (SondeFinding){
            "allocation-churn", _("Allocation churn"),
            _("Allocate outside the loop and use the memory again, or reserve containers at their "
              "final size. Recording with “-e memory” counts the allocations of each line."),
            seconds, .call = call},
        _("Allocating and freeing memory takes %s, of which the dearest line, in %s, has %s."),
        sonde_inquiry_spell(self, seconds, "s"), sonde_inquiry_name_caller(self, call),
        sonde_inquiry_spell(self, at_call / seconds, SONDE_SHARE_UNIT));
}
