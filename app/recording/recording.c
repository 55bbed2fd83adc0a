#include "recording.h"

#include "host.h"
#include "installation.h"
#include "output-reader.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

struct _SondeRecording {
  GObject parent_instance;
  char *folder;
  GSubprocess *process;
  SondeOutputReader *reader;
  char *last_complaint; // The last line of output, if it was Sonde's.
  guint timer;          // 0 once it has ended.
  gint64 start_us, end_us;
  gboolean is_stopping;
};

G_DEFINE_FINAL_TYPE(SondeRecording, sonde_recording, G_TYPE_OBJECT)

enum { OUTPUT, ENDED, N_SIGNALS };
static guint signals[N_SIGNALS];

static gboolean pass_output_on(gpointer data) {
  static const char prefix[] = "sonde: ";
  SondeRecording *self = data;
  g_autofree char *text = sonde_output_reader_take(self->reader);
  const char *complaint = g_strrstr(text, prefix);
  if (complaint) {
    g_free(self->last_complaint);
    complaint += strlen(prefix);
    self->last_complaint = g_strndup(complaint, strcspn(complaint, "\r\n"));
  }
  g_signal_emit(self, signals[OUTPUT], 0, text);
  return G_SOURCE_CONTINUE;
}

static void on_ended(GObject *process, GAsyncResult *result, gpointer data) {
  g_autoptr(SondeRecording) self = data;
  g_subprocess_wait_finish(G_SUBPROCESS(process), result, NULL);
  self->end_us = g_get_monotonic_time();
  g_clear_handle_id(&self->timer, g_source_remove);
  sonde_output_reader_finish(self->reader);
  pass_output_on(self);
  g_signal_emit(self, signals[ENDED], 0);
}

// A session of its own lets Stop reach all of its processes. GIO makes the window ignore SIGPIPE.
static void prepare_child(gpointer) {
  setsid();
  signal(SIGPIPE, SIG_DFL);
}

static GSubprocess *spawn(GSubprocessLauncher *launcher, const SondeRecordRequest *request,
                          GError **error) {
  g_subprocess_launcher_set_cwd(launcher, request->working_folder);
  for (char **setting = request->settings; setting && *setting; setting++) {
    g_auto(GStrv) sides = g_strsplit(*setting, "=", 2);
    g_subprocess_launcher_setenv(launcher, sides[0], sides[1], TRUE);
  }
  return g_subprocess_launcher_spawnv(launcher, (const char *const *)request->command, error);
}

SondeRecording *sonde_recording_new(const SondeRecordRequest *request, GError **error) {
  enum { OUTPUT_PERIOD_MS = 200 };
  g_autoptr(SondeRecording) self = g_object_new(SONDE_TYPE_RECORDING, NULL);
  int terminal;
  if (!(self->reader = sonde_output_reader_new(&terminal, error)))
    return NULL;
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDERR_MERGE |
      (sonde_installation_is_sandboxed() ? G_SUBPROCESS_FLAGS_STDIN_PIPE
                                         : G_SUBPROCESS_FLAGS_SEARCH_PATH_FROM_ENVP));
  g_subprocess_launcher_take_stdout_fd(launcher, terminal);
  g_subprocess_launcher_set_child_setup(launcher, prepare_child, NULL, NULL);
  self->process = sonde_installation_is_sandboxed() ? sonde_host_spawn(launcher, request, error)
                                                    : spawn(launcher, request, error);
  if (!self->process)
    return NULL;
  self->folder = g_strdup(request->run_folder);
  self->start_us = g_get_monotonic_time();
  self->timer = g_timeout_add(OUTPUT_PERIOD_MS, pass_output_on, self);
  g_subprocess_wait_async(self->process, NULL, on_ended, g_object_ref(self));
  return g_steal_pointer(&self);
}

void sonde_recording_stop(SondeRecording *self) {
  const char *pid = g_subprocess_get_identifier(self->process);
  int number = self->is_stopping ? SIGKILL : SIGTERM;
  if (pid && sonde_installation_is_sandboxed())
    sonde_host_send_signal(self->process, number);
  else if (pid)
    killpg((pid_t)g_ascii_strtoll(pid, NULL, 10), number);
  self->is_stopping = TRUE;
}

const char *sonde_recording_get_folder(SondeRecording *self) {
  return self->folder;
}

gboolean sonde_recording_is_running(SondeRecording *self) {
  return self->timer != 0;
}

gboolean sonde_recording_is_stopping(SondeRecording *self) {
  return self->is_stopping;
}

gint64 sonde_recording_get_elapsed_seconds(SondeRecording *self) {
  return ((self->timer ? g_get_monotonic_time() : self->end_us) - self->start_us) / G_USEC_PER_SEC;
}

gboolean sonde_recording_has_run(SondeRecording *self) {
  return g_file_test(self->folder, G_FILE_TEST_IS_DIR);
}

char *sonde_recording_dup_failure(SondeRecording *self) {
  if (!sonde_recording_has_run(self))
    return g_strdup(self->last_complaint ? self->last_complaint
                                         : _("Nothing was recorded. The output may say why"));
  if (self->is_stopping || g_subprocess_get_successful(self->process))
    return NULL;
  if (g_subprocess_get_if_signaled(self->process))
    return g_strdup_printf(_("The program was ended by a signal: %s"),
                           g_strsignal(g_subprocess_get_term_sig(self->process)));
  return g_strdup_printf(_("The program ended with status %d"),
                         g_subprocess_get_exit_status(self->process));
}

static void finalize(GObject *object) {
  SondeRecording *self = SONDE_RECORDING(object);
  g_free(self->folder);
  g_free(self->last_complaint);
  g_clear_object(&self->process);
  g_clear_pointer(&self->reader, sonde_output_reader_free);
  G_OBJECT_CLASS(sonde_recording_parent_class)->finalize(object);
}

static void sonde_recording_class_init(SondeRecordingClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  signals[OUTPUT] = g_signal_new("output", SONDE_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[ENDED] = g_signal_new("ended", SONDE_TYPE_RECORDING, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void sonde_recording_init(SondeRecording *) {}
