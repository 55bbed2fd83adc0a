// Hot code was compiled without optimisation.
#include "../rule.h"

void sonde_rule_unoptimised(SondeInquiry *self) {
  const double usual_gain = 0.8;
  const GArray *functions = self->code->unoptimised;
  double spent = 0;
  for (guint i = 0; i < functions->len; i++)
    spent += g_array_index(functions, SondeHotFunction, i).seconds;
  if (!sonde_inquiry_matters(self, usual_gain * spent))
    return;
  guint32 node = g_array_index(functions, SondeHotFunction, 0).node;
  sonde_inquiry_report(self,
                       (SondeFinding){"unoptimised", _("Built without optimisation"),
                                      _("Compile with -O2 or -O3, and keep -g. With CMake, set "
                                        "CMAKE_BUILD_TYPE to RelWithDebInfo."),
                                      usual_gain * spent, node},
                       _("%s goes to code that keeps every variable in memory, as -O0 makes it. "
                         "Most of that is in %s."),
                       sonde_inquiry_spell(self, spent, "s"), sonde_inquiry_name(self, node));
}
