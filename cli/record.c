#include "command.h"

#include "query/description.h"
#include "query/selection.h"
#include "query/wording.h"
#include "record/launch.h"
#include "record/outside/attachment.h"
#include "record/recorder.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

// hpcrun's one option with two letters, which GLib would take for two options.
static void respell_options(int argc, char **argv) {
  static const char *const with_value[] = {"-o",
                                           "-e",
                                           "-f",
                                           "-p",
                                           "-d",
                                           "--pid",
                                           "--duration",
                                           "--output",
                                           "--event",
                                           "--fraction",
                                           "--process-fraction",
                                           NULL};
  for (int i = 1; i < argc && *argv[i] == '-' && !g_str_equal(argv[i], "--"); i++)
    if (g_str_equal(argv[i], "-ds"))
      argv[i] = "--paused";
    else
      i += g_strv_contains(with_value, argv[i]);
}

static void analyze(const char *folder, const char *said) {
  // Nothing that goes wrong here may change the program's exit status.
  signal(SIGXFSZ, SIG_IGN);
  g_autoptr(SondeDatabase) database =
      sonde_open_with_progress(folder, &(SondeAnalysisOptions){.is_just_recorded = TRUE});
  g_autofree char *quoted = sonde_quote_word(folder);
  if (!database) {
    sonde_say(_("The measurements are safe in %s"), quoted);
    return;
  }
  const GPtrArray *notes = sonde_database_get_facts(database)->notes;
  for (guint i = 0; i < notes->len; i++)
    if (!said || !g_str_has_prefix(notes->pdata[i], said))
      sonde_say("%s", (const char *)notes->pdata[i]);
  g_autofree char *size = sonde_describe_size(database);
  sonde_say(_("Recorded %s. See “sonde %s” or “sonde report %s”"), size, quoted, quoted);
}

static void conclude(const SondeRecordResult *result, gboolean should_analyze, const char *said) {
  signal(SIGPIPE, SIG_IGN);
  if (result->trouble)
    sonde_say(result->has_measured ? _("Measuring stopped early. %s") : "%s",
              result->trouble->message);
  if (!result->is_complete || (!result->has_measured && result->rank < 0))
    return;
  if (should_analyze)
    analyze(result->folder, said);
  else
    sonde_say(_("Recorded into “%s”"), result->folder);
}

// As hpcrun takes it, or as a percentage.
static gboolean parse_fraction(const char *text, double *fraction) {
  g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
  char *end;
  *fraction = g_ascii_strtod(plain, &end);
  end += strspn(end, " ");
  if (*end == '/')
    *fraction /= g_ascii_strtod(end + 1, &end);
  else if (*end == '%' && end++)
    *fraction /= 100;
  if (!end[strspn(end, " ")] && *fraction > 0 && *fraction <= 1)
    return TRUE;
  sonde_say(_("--fraction needs a share of the ranks such as 0.1, 1/10 or 10%%, and got “%s”"),
            text);
  return FALSE;
}

static int run_unmeasured(char **arguments) {
  execvp(arguments[0], arguments);
  int cause = errno;
  sonde_say(_("Cannot run “%s”: %s"), arguments[0], g_strerror(cause));
  return cause == ENOENT ? SONDE_PROGRAM_NOT_FOUND : SONDE_PROGRAM_NOT_RUNNABLE;
}

// A duration is a range of time from 0.
static gboolean parse_duration(const char *text, guint64 *duration_ns) {
  g_autofree char *range = g_strconcat("0:", text, NULL);
  SondeSelection selection = {0};
  if (sonde_selection_parse_time(&selection, range, NULL) && selection.to_ns != G_MAXINT64) {
    *duration_ns = selection.to_ns;
    return TRUE;
  }
  sonde_say(_("--duration needs a time such as 2.5 (seconds, with a decimal point), 500ms or 2min, "
              "and got “%s”"),
            text);
  return FALSE;
}

typedef struct {
  pid_t pid; // 0 where a program is to be started.
  guint64 duration_ns;
} Target;

static gboolean parse_target(char *pid, const char *duration, const char *program, Target *target) {
  guint64 number = 0;
  if (!pid && duration)
    sonde_say(_("--duration goes with --pid. To limit a program that Sonde starts, use “timeout”"));
  else if (pid && program)
    sonde_say(_("Give either --pid or a program, and not “%s” as well"), program);
  else if (pid && !g_ascii_string_to_unsigned(g_strstrip(pid), 10, 1, G_MAXINT, &number, NULL))
    sonde_say(_("--pid needs the number of one process, and got “%s”"), pid);
  else {
    target->pid = (pid_t)number;
    return !duration || parse_duration(duration, &target->duration_ns);
  }
  return FALSE;
}

static int record_process(Target target, const char *folder, const SondeEvents *events,
                          const char *note, gboolean should_analyze) {
  g_autoptr(GError) error = NULL;
  SondeAttachment *attachment =
      sonde_attachment_start(target.pid, target.duration_ns, folder, events, note, &error);
  if (!attachment)
    return sonde_fail(error, SONDE_EXIT_NOT_STARTED);
  g_autofree char *name = sonde_dup_printable(sonde_attachment_get_name(attachment));
  g_autofree char *time = sonde_format_value((double)target.duration_ns / 1e9, "s");
  if (target.duration_ns)
    sonde_say(_("Recording %s (process %d) for %s"), name, target.pid, time);
  else if (isatty(STDIN_FILENO))
    sonde_say(_("Recording %s (process %d). Press Ctrl+C to end the recording"), name, target.pid);
  else
    sonde_say(_("Recording %s (process %d)"), name, target.pid);
  g_auto(SondeRecordResult) result = {0};
  sonde_attachment_finish(attachment, &result);
  conclude(&result, should_analyze, note);
  return result.trouble ? SONDE_EXIT_FAILURE : 0;
}

int sonde_command_record(int argc, char **argv) {
  g_autofree char *folder = NULL, *fraction = NULL, *pid = NULL, *duration = NULL;
  g_auto(GStrv) names = NULL;
  gboolean no_analyze = FALSE, paused = FALSE, list = FALSE, ignored = FALSE;
  const GOptionEntry options[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
       N_("The new folder for the run (default: PROGRAM-NUMBER.sonde)"), N_("DIR")},
      {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &names,
       N_("Add an event, or change its rate; may be repeated"), N_("EVENT[@PERIOD|@fHZ]")},
      {"pid", 'p', 0, G_OPTION_ARG_STRING, &pid,
       N_("Measure this running process, and leave it running"), N_("PID")},
      {"duration", 'd', 0, G_OPTION_ARG_STRING, &duration,
       N_("With --pid: stop after this time, such as 10 or 500ms"), N_("TIME")},
      {"fraction", 'f', 0, G_OPTION_ARG_STRING, &fraction,
       N_("Measure only this share of a job’s ranks, such as 0.1 or 1/10"), N_("SHARE")},
      {"process-fraction", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &fraction, NULL, NULL},
      {"no-analyze", 0, 0, G_OPTION_ARG_NONE, &no_analyze,
       N_("Leave the analysis until the run is first opened"), NULL},
      {"paused", 0, 0, G_OPTION_ARG_NONE, &paused,
       N_("Take no samples until the program calls sonde_resume"), NULL},
      {"delay-sampling", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &paused, NULL, NULL},
      {"list-events", 'L', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &list, NULL, NULL},
      {"trace", 't', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored, NULL, NULL},
      {0}};
  const SondeSyntax syntax = {
      N_("[--] PROGRAM [ARGUMENT…]"),
      N_("Runs an unmodified program, and samples the call paths of all its threads and children.\n"
         "The program keeps its input, its output and its exit status."),
      N_("CPU time (250 Hz) and wait time are always measured, with a trace. A period of time is "
         "in\n"
         "microseconds. “sonde events” lists the other events.\n\n"
         "Examples:\n"
         "  sonde record ./app input.dat\n"
         "  sonde record -e cpu@f2000 -e page-faults ./app\n"
         "  sonde record --pid 4711 --duration 10\n"
         "  mpirun -np 64 sonde record -o big.sonde ./app"),
      options, TRUE};
  respell_options(argc, argv);
  if (!sonde_parse_options(&syntax, &argc, &argv))
    return SONDE_EXIT_USAGE;
  if (list)
    return sonde_command_events(1, (char *[]){"events", NULL});
  Target target = {0};
  if (!parse_target(pid, duration, argc > 1 ? argv[1] : NULL, &target) ||
      !sonde_check_word_count(argc, argv, !pid, G_MAXINT,
                              _("Name the program to record, or a running process with --pid")))
    return SONDE_EXIT_USAGE;

  g_autoptr(GError) error = NULL;
  g_autoptr(SondeEvents) events = sonde_events_new();
  if (fraction && !parse_fraction(fraction, &events->rank_fraction))
    return SONDE_EXIT_USAGE;
  if (!target.pid && !sonde_launch_is_chosen(events->rank_fraction))
    return run_unmeasured(argv + 1);
  events->settings.starts_paused = paused;
  for (char **name = names; name && *name; name++)
    if (!sonde_events_add(events, *name, &error))
      return sonde_fail(error, SONDE_EXIT_NOT_STARTED);
  g_autofree char *note = sonde_events_settle_rate(events);
  if (note && sonde_launch_is_first())
    sonde_say("%s", note);
  if (target.pid)
    return record_process(target, folder, events, note, !no_analyze);
  g_auto(SondeRecordResult) result = {0};
  if (!sonde_record(argv + 1, folder, events, note, &result, &error))
    return sonde_fail(error,
                      error->domain == SONDE_PROGRAM_ERROR ? error->code : SONDE_EXIT_NOT_STARTED);
  conclude(&result, !no_analyze, note);
  sonde_program_exit_alike(result.end.status);
}
