#include "recorder.h"

#include "channel-drain.h"
#include "injection.h"
#include "outside/access.h"
#include "run-folder.h"
#include "supervisor.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <unistd.h>

typedef struct {
  SondeSettings settings;
  SondeProgram *program;
  SondeLaunch launch;
  char *preload; // NULL for a static program.
  GStrv environment;
  int listener;
  SondeSupervisor *supervisor;
} Recorder;

static void clear_recorder(Recorder *self) {
  // Only a child that outlives the program can still be held.
  enum { PATIENCE_NS = 1000000000 };
  if (self->supervisor)
    sonde_supervisor_free(self->supervisor, PATIENCE_NS);
  if (self->listener >= 0)
    close(self->listener);
  sonde_launch_clear(&self->launch);
  g_clear_pointer(&self->program, sonde_program_free);
  g_free(self->preload);
  g_strfreev(self->environment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, clear_recorder)

static gboolean prepare(Recorder *self, GError **error) {
  const char *path = sonde_program_get_path(self->program);
  if (sonde_loadability_check(path) == SONDE_UNLOADABLE_STATIC) {
    self->environment = g_get_environ();
    return sonde_access_check_child(path, &self->settings, error);
  }
  g_autofree char *loadable = NULL;
  if (!sonde_injection_check(path, error) ||
      !(self->preload = sonde_injection_find_preload(&self->settings, &loadable, error)) ||
      (self->listener = sonde_channel_listen(&self->settings, error)) < 0)
    return FALSE;
  self->environment = sonde_injection_dup_environment(loadable, &self->settings);
  return TRUE;
}

static gboolean start(Recorder *self, char **arguments, const char *folder,
                      SondeRecordResult *result, GError **error) {
  if (!(self->program = sonde_program_new(arguments, error)) || !prepare(self, error))
    return FALSE;
  self->launch = sonde_launch_detect();
  result->rank = self->launch.rank;
  if (!(result->folder = sonde_run_folder_claim(folder, arguments[0], &self->launch, error)))
    return FALSE;
  if (sonde_program_start(self->program, self->environment, error))
    return TRUE;
  sonde_run_folder_abandon(result->folder);
  return FALSE;
}

static void accept_channels(const Recorder *self) {
  pid_t pid;
  guint32 capacity;
  for (SondeChannel *channel;
       (channel = sonde_channel_accept(self->listener, &self->settings, &pid, &capacity));)
    sonde_supervisor_add_channel(self->supervisor, pid, channel, capacity);
}

static void supervise(const Recorder *self, SondeProgramEnd *end) {
  pid_t pid = sonde_program_get_pid(self->program);
  if (!self->preload)
    sonde_supervisor_adopt(self->supervisor, pid);
  GPollFD listener = {.fd = self->listener, .events = G_IO_IN};
  while (
      !sonde_program_wait(self->program, &listener, sonde_supervisor_work(self->supervisor), end))
    if (listener.revents)
      accept_channels(self);
  accept_channels(self);
  sonde_supervisor_finish(self->supervisor, pid, end);
}

gboolean sonde_record(char **arguments, const char *folder, const SondeEvents *events,
                      const char *note, SondeRecordResult *result, GError **error) {
  g_auto(Recorder) self = {events->settings, .listener = -1};
  if (!start(&self, arguments, folder, result, error))
    return FALSE;
  g_autofree char *name = g_path_get_basename(sonde_program_get_path(self.program)),
                  *command = sonde_quote_command(arguments);
  self.supervisor = sonde_supervisor_new(events, result->folder, self.launch.rank, result);
  sonde_supervisor_describe(self.supervisor, &(SondeSubject){name, command, environ,
                                                             self.launch.size, note, self.preload});
  supervise(&self, &result->end);
  if (!result->has_measured) {
    sonde_run_folder_abandon(result->folder);
    g_set_error(result->trouble ? NULL : &result->trouble, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("Nothing was measured: “%s” ended before Sonde’s library started in it, or a "
                  "limit on file size or memory left that no room"),
                arguments[0]);
  }
  result->is_complete = sonde_run_folder_finish(
      result->folder, &self.launch, sonde_launch_count_chosen(&self.launch, events->rank_fraction));
  return TRUE;
}

void sonde_record_result_clear(SondeRecordResult *result) {
  g_free(result->folder);
  g_clear_error(&result->trouble);
}
