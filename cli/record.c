#include "command.h"
#include "record-end.h"

#include "query/selection.h"
#include "query/wording.h"
#include "record/launch/launched-job.h"
#include "record/launch/launcher-command.h"
#include "record/outside/attachment.h"

#include <errno.h>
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
                                           "--part-of",
                                           NULL};
  for (int i = 1; i < argc && *argv[i] == '-' && !g_str_equal(argv[i], "--"); i++)
    if (g_str_equal(argv[i], "-ds"))
      argv[i] = "--paused";
    else
      i += g_strv_contains(with_value, argv[i]);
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
                          gboolean should_analyze) {
  g_autoptr(GError) error = NULL;
  SondeAttachment *attachment =
      sonde_attachment_start(target.pid, target.duration_ns, folder, events, &error);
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
  sonde_conclude_recording(&result, should_analyze, events->notes);
  return result.trouble ? SONDE_EXIT_FAILURE : 0;
}

typedef struct {
  char *folder, *fraction, *pid, *duration, *identity;
  GStrv events;
  gboolean no_analyze, paused;
} Options;

static void clear_options(Options *self) {
  g_free(self->folder);
  g_free(self->fraction);
  g_free(self->pid);
  g_free(self->duration);
  g_free(self->identity);
  g_strfreev(self->events);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static GStrv dup_ranks_options(const Options *given) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **event = given->events; event && *event; event++) {
    g_strv_builder_add(builder, "-e");
    g_strv_builder_add(builder, *event);
  }
  if (given->fraction) {
    g_strv_builder_add(builder, "-f");
    g_strv_builder_add(builder, given->fraction);
  }
  if (given->paused)
    g_strv_builder_add(builder, "--paused");
  return g_strv_builder_end(builder);
}

// A mistake is one on every host. What this machine lacks, those of the other ranks may have. Then
// the event is left out, with a note.
static gboolean add_events(SondeEvents *events, char **names, const SondeRecordRequest *request,
                           gboolean runs_elsewhere, GError **error) {
  for (; names && *names; names++) {
    g_autoptr(GError) failure = NULL;
    if (sonde_events_add(events, *names, &failure))
      continue;
    if (sonde_events_error_is_mistake(failure) ||
        !(runs_elsewhere || sonde_record_must_go_on(request))) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    g_ptr_array_add(events->notes, g_strdup_printf(_("Ranks have run without “%s”. %s"), *names,
                                                   failure->message));
  }
  return TRUE;
}

static void warn(const char *message) {
  sonde_say("%s", message);
}

// NULL unless the command is a launcher whose ranks can be recorded.
static GArray *find_launched_programs(char **command, const SondeLaunch *launch) {
  if (!*command || sonde_launch_has_peers(launch) || launch->has_outer_sonde ||
      !sonde_is_launcher(*command))
    return NULL;
  GArray *programs = sonde_launcher_find_programs(command);
  g_autofree char *name = g_path_get_basename(*command);
  if (!programs)
    sonde_say(_("Sonde cannot see through this “%s” command, and measures only what it starts on "
                "this host. To measure every rank, put “sonde record” right before the program: "
                "“%s … sonde record ./app”, or the same in the job’s script"),
              name, name);
  return programs;
}

static int record(char **command, const Options *given, Target target) {
  g_autoptr(SondeEvents) events = sonde_events_new();
  if (given->fraction && !parse_fraction(given->fraction, &events->rank_fraction))
    return SONDE_EXIT_USAGE;
  events->settings.starts_paused = given->paused;
  g_auto(SondeLaunch) launch =
      target.pid ? sonde_launch_new_alone() : sonde_launch_detect(given->identity);
  g_autoptr(GArray) programs = find_launched_programs(command, &launch);
  if (programs) {
    sonde_launch_clear(&launch);
    launch = sonde_launch_new_alone();
  }
  if (!sonde_rank_is_chosen(launch.rank, events->rank_fraction))
    return run_unmeasured(command);

  SondeRecordRequest request = {.arguments = command,
                                .folder = given->folder,
                                .events = events,
                                .launch = &launch,
                                .warn = warn};
  g_autoptr(GError) error = NULL;
  if (!add_events(events, given->events, &request, programs != NULL, &error))
    return sonde_fail(error, SONDE_EXIT_NOT_STARTED);
  if (!programs)
    sonde_events_settle_clock(events);
  const GPtrArray *said =
      !programs && launch.rank <= 0 && !launch.has_outer_sonde ? events->notes : NULL;
  for (guint i = 0; said && i < said->len; i++)
    warn(said->pdata[i]);
  if (target.pid)
    return record_process(target, given->folder, events, !given->no_analyze);

  g_auto(SondeRecordResult) result = {0};
  g_auto(GStrv) ranks_options = dup_ranks_options(given);
  if (programs ? !sonde_record_launched_job(&request, programs, ranks_options, &result, &error)
               : !sonde_record(&request, &result, &error))
    return sonde_fail(error,
                      error->domain == SONDE_PROGRAM_ERROR ? error->code : SONDE_EXIT_NOT_STARTED);
  sonde_conclude_recording(&result, !given->no_analyze, said);
  sonde_program_exit_alike(result.end.status);
}

int sonde_command_record(int argc, char **argv) {
  g_auto(Options) given = {0};
  gboolean list = FALSE, ignored = FALSE;
  const GOptionEntry options[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.folder,
       N_("The new folder for the run (default: PROGRAM-NUMBER.sonde)"), N_("DIR")},
      {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &given.events,
       N_("Add an event, or change its rate; may be repeated"), N_("EVENT[@PERIOD|@fHZ]")},
      {"pid", 'p', 0, G_OPTION_ARG_STRING, &given.pid,
       N_("Measure this running process, and leave it running"), N_("PID")},
      {"duration", 'd', 0, G_OPTION_ARG_STRING, &given.duration,
       N_("With --pid: stop after this time, such as 10 or 500ms"), N_("TIME")},
      {"fraction", 'f', 0, G_OPTION_ARG_STRING, &given.fraction,
       N_("Measure only this share of a job’s ranks, such as 0.1 or 1/10"), N_("SHARE")},
      {"process-fraction", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &given.fraction, NULL,
       NULL},
      {"no-analyze", 0, 0, G_OPTION_ARG_NONE, &given.no_analyze,
       N_("Leave the analysis until the run is first opened"), NULL},
      {"paused", 0, 0, G_OPTION_ARG_NONE, &given.paused,
       N_("Take no samples until the program calls sonde_resume"), NULL},
      {"delay-sampling", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &given.paused, NULL, NULL},
      {"list-events", 'L', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &list, NULL, NULL},
      {"trace", 't', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored, NULL, NULL},
      {SONDE_JOB_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &given.identity, NULL, NULL},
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
         "  sonde record -o big.sonde srun -n 64 ./app\n"
         "  mpirun -np 64 sonde record -o big.sonde ./app"),
      options, TRUE};
  respell_options(argc, argv);
  if (!sonde_parse_options(&syntax, &argc, &argv))
    return SONDE_EXIT_USAGE;
  if (list)
    return sonde_command_events(1, (char *[]){"events", NULL});
  Target target = {0};
  if (!parse_target(given.pid, given.duration, argc > 1 ? argv[1] : NULL, &target) ||
      !sonde_check_word_count(argc, argv, !given.pid, G_MAXINT,
                              _("Name the program to record, or a running process with --pid")))
    return SONDE_EXIT_USAGE;
  return record(argv + 1, &given, target);
}
