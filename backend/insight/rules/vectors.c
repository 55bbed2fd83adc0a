// A hot loop computes with scalars, or with narrower vectors than the processor has. Half of the
// widest ones are left alone where those are of 512 bits, as compilers prefer them with reason.
#include "../rule.h"

// The user has not compiled what came with the system.
static const char *advise(const SondeEvidence *evidence, guint32 node, const char *for_own_code) {
  const char *module = sonde_database_get_module(
      evidence->tree->database, evidence->tree->scopes[evidence->tree->nodes[node].scope].module);
  return module && g_str_has_prefix(module, "/usr/lib")
             ? _("It lies in a library that came with the system. Use a build of that for this "
                 "processor, or a tuned one such as OpenBLAS for BLAS.")
             : for_own_code;
}

void sonde_rule_vectors(SondeInquiry *self) {
  guint offered = self->code->offered_bits;
  for (guint i = 0; i < self->code->loops->len; i++) {
    const SondeHotLoop *loop = &g_array_index(self->code->loops, SondeHotLoop, i);
    if (!loop->vector_bits || loop->vector_bits >= MIN(offered, 256) ||
        loop->arithmetic < 0.3 * loop->seconds)
      continue;
    double seconds = (loop->seconds - loop->calling) * (1 - (double)loop->vector_bits / offered);
    const char *name = sonde_inquiry_name(self, self->evidence->tree->nodes[loop->node].frame),
               *spent = sonde_inquiry_spell(self, loop->seconds, "s");
    if (!sonde_inquiry_matters(self, seconds))
      continue;
    if (loop->vector_bits == 64)
      sonde_inquiry_report(
          self,
          (SondeFinding){
              "scalar-loop", _("Scalar loop"),
              advise(self->evidence, loop->node,
                     _("Compile with -O3 -march=native. A sum also needs “omp simd reduction” or "
                       "-ffast-math, pointers may need “restrict”, and a loop that branches or "
                       "follows "
                       "indexes may need another form. The compiler says what stops it "
                       "with -fopt-info-vec-missed or -Rpass-analysis=loop-vectorize.")),
              seconds, loop->node},
          _("This loop in %s takes %s and computes one number at a time. The processor has vectors "
            "of %u bits."),
          name, spent, offered);
    else
      sonde_inquiry_report(
          self,
          (SondeFinding){"narrow-vectors", _("Narrow vectors"),
                         advise(self->evidence, loop->node,
                                _("Compile for this processor, with -march=native.")),
                         seconds, loop->node},
          _("This loop in %s takes %s with vectors of %u bits. The processor has "
            "vectors of %u bits."),
          name, spent, loop->vector_bits, offered);
  }
}
