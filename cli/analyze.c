#include "command.h"

#include "attribute/teamwork.h"
#include "query/description.h"
#include "record/launch/launch.h"

static gboolean check_options(char **folders, char **moves) {
  for (; folders && *folders; folders++) {
    g_autofree char *path =
        g_strndup(*folders, strlen(*folders) - g_str_has_suffix(*folders, "/+"));
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
      sonde_say(_("-I needs a folder, and “%s” is none"), path);
      return FALSE;
    }
  }
  for (; moves && *moves; moves++)
    if (**moves == '=' || !strchr(*moves, '=')) {
      sonde_say(_("-R needs OLD=NEW, and got “%s”"), *moves);
      return FALSE;
    }
  return TRUE;
}

// Returns whether this process is to lead the analysis, or do it alone.
static gboolean form_team(char **arguments, SondeTeam **team) {
  gint64 size = sonde_launch_count_peers();
  if (size == 1)
    return TRUE;
  g_autofree char *purpose = g_strjoinv("\n", arguments);
  g_autoptr(GError) error = NULL;
  if (!(*team = sonde_team_join(size, purpose, &error))) {
    if (sonde_launch_is_first())
      sonde_say(_("%s, so rank 0 works alone"), error->message);
    return sonde_launch_is_first();
  }
  if (sonde_team_get_member(*team))
    sonde_assist_analysis(*team);
  return !sonde_team_get_member(*team);
}

int sonde_command_analyze(int argc, char **argv) {
  g_autofree char *output = NULL;
  g_auto(GStrv) source_folders = NULL, moves = NULL;
  const GOptionEntry options[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
       N_("Write a new folder, and leave the runs as they are"), N_("DIR")},
      {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &source_folders,
       N_("Look for source files here too; with /+, also below"), N_("SOURCE_DIR[/+]")},
      {"replace-path", 'R', 0, G_OPTION_ARG_FILENAME_ARRAY, &moves,
       N_("Source files that were under OLD are now under NEW"), N_("OLD=NEW")},
      {0}};
  const SondeSyntax syntax = {
      N_("DIR…"),
      N_("Makes a run’s database from its measurements. Recording and opening do this by\n"
         "themselves, so you need it only to find sources or debug information that were missing,\n"
         "to join runs that measured different events, or to spread a large analysis over MPI."),
      N_("Examples:\n"
         "  sonde analyze app.sonde -I ~/src/app/+\n"
         "  sonde analyze cycles.sonde misses.sonde -o both.sonde\n"
         "  mpirun -np 32 sonde analyze big.sonde"),
      options, FALSE};
  if (!sonde_parse_options(&syntax, &argc, &argv) ||
      !sonde_check_word_count(argc, argv, 1, G_MAXINT, _("Name the run to analyse")) ||
      !check_options(source_folders, moves))
    return SONDE_EXIT_USAGE;
  if (argc > 2 && !output) {
    sonde_say(_("Joining runs makes a new one. Name its folder with -o"));
    return SONDE_EXIT_USAGE;
  }
  g_autoptr(SondeTeam) team = NULL;
  if (!form_team(argv, &team))
    return 0;
  SondeAnalysisOptions analysis = {(const char *const *)source_folders, (const char *const *)moves,
                                   team};
  const SondeJob *job = sonde_progress_begin();
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeDatabase) database =
      output ? sonde_join_runs((const char *const *)argv + 1, output, &analysis, job, &error)
             : sonde_analyze_run(argv[1], &analysis, job, &error);
  sonde_progress_end();
  if (!database)
    return sonde_fail(error, SONDE_EXIT_FAILURE);
  sonde_say_notes(database);
  g_autofree char *size = sonde_describe_size(database);
  sonde_say(_("Analysed “%s”: %s"), sonde_database_get_folder(database), size);
  return 0;
}
