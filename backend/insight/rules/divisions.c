// A hot loop waits for divisions or square roots.
#include "../rule.h"

void sonde_rule_divisions(SondeInquiry *self) {
  for (guint i = 0; i < self->code->loops->len; i++) {
    const SondeHotLoop *loop = &g_array_index(self->code->loops, SondeHotLoop, i);
    if (loop->dividing >= 0.25 * loop->seconds && sonde_inquiry_matters(self, loop->dividing))
      sonde_inquiry_report(
          self,
          (SondeFinding){"division", _("Divisions in a hot loop"),
                         _("Where the divisor stays the same, multiply by its reciprocal. Join "
                           "divisions into one, and compare squares in place of roots."),
                         loop->dividing, loop->node},
          _("This loop in %s takes %s, and %s of its samples are at divisions or square roots."),
          sonde_inquiry_name(self, self->evidence->tree->nodes[loop->node].frame),
          sonde_inquiry_spell(self, loop->seconds, "s"),
          sonde_inquiry_spell(self, loop->dividing / loop->seconds, SONDE_SHARE_UNIT));
  }
}
