// A hot loop spends its time in functions for mathematics, strings or copying.
#include "../rule.h"

void sonde_rule_library_calls(SondeInquiry *self) {
  for (guint i = 0; i < self->code->loops->len; i++) {
    const SondeHotLoop *loop = &g_array_index(self->code->loops, SondeHotLoop, i);
    if (loop->calling >= 0.3 * loop->seconds && sonde_inquiry_matters(self, loop->calling))
      sonde_inquiry_report(
          self,
          (SondeFinding){
              "library-calls", _("Library calls in a hot loop"),
              _("Move calls whose arguments stay the same out of the loop, multiply in place of "
                "pow with a small whole exponent, and swap pointers in place of copying. With "
                "-ffast-math, mathematical functions can work on vectors."),
              loop->calling, loop->node},
          _("This loop in %s takes %s, %s of that in calls such as %s."),
          sonde_inquiry_name(self, self->evidence->tree->nodes[loop->node].frame),
          sonde_inquiry_spell(self, loop->seconds, "s"),
          sonde_inquiry_spell(self, loop->calling / loop->seconds, SONDE_SHARE_UNIT),
          sonde_inquiry_name(self, loop->callee));
  }
}
