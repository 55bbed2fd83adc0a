#include "command.h"
#include "study.h"

int sonde_command_scaling(int argc, char **argv) {
  g_auto(SondeStudyRequest) request = {0};
  gboolean is_weak = FALSE;
  const GOptionEntry options[] = {SONDE_STUDY_OPTIONS(request),
                                  {"weak", 0, 0, G_OPTION_ARG_NONE, &is_weak,
                                   N_("The problem grows with the number of threads"), NULL},
                                  {0}};
  const SondeSyntax syntax = {
      N_("DIR DIR…"), N_("Tells how a program scales, and which functions lose the time."),
      N_("A run’s size is its number of threads, over all ranks, that do more than wait.\n\n"
         "Example:\n"
         "  for n in 1 2 4 8; do mpirun -np $n sonde record -o np$n.sonde ./app; done\n"
         "  sonde scaling np*.sonde -o study && sonde view study"),
      options};
  if (!sonde_parse_options(&syntax, &argc, &argv) || !sonde_study_request_check(&request) ||
      !sonde_check_word_count(argc, argv, 2, G_MAXINT, _("Name runs of two sizes or more")))
    return SONDE_EXIT_USAGE;
  request.plan.kind = is_weak ? SONDE_WEAK_SCALING : SONDE_STRONG_SCALING;
  g_autoptr(SondeOverview) overview = sonde_print_study(&request, argv + 1, SONDE_OVERVIEW_SCALING);
  return overview ? 0 : SONDE_EXIT_FAILURE;
}
