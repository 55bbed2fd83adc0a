#include "recorder.h"

#include "../outside/access.h"
#include "../supervisor/channel-drain.h"
#include "../supervisor/supervisor.h"
#include "injection.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <unistd.h>

typedef struct {
  const SondeRecordRequest *request;
  SondeSettings settings;
  SondeProgram *program;
  gboolean is_measured;
  char *preload;     // NULL for a program that is measured from outside.
  GStrv environment; // Likewise.
  char *note;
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
  g_free(self->note);
  g_clear_pointer(&self->program, sonde_program_free);
  g_free(self->preload);
  g_strfreev(self->environment);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, clear_recorder)

static SondeFolderRequest describe_folder(const SondeRecordRequest *request) {
  return (SondeFolderRequest){
      .wanted = request->folder, .program = request->arguments[0], .launch = request->launch};
}

gboolean sonde_record_must_go_on(const SondeRecordRequest *request) {
  SondeFolderRequest folder = describe_folder(request);
  return sonde_launch_has_peers(request->launch) &&
         (!request->launch->is_on_one_host || sonde_run_folder_await(&folder));
}

static void warn(const SondeRecordRequest *request, const char *cause, const char *outcome) {
  g_autofree char *message = g_strdup_printf("%s. %s", cause, outcome);
  request->warn(message);
}

static void go_unmeasured(Recorder *self, const char *cause) {
  self->is_measured = FALSE;
  warn(self->request, cause, _("The program runs unmeasured"));
}

// A program of which the preload is kept out is no mistake of the user's, and so always runs.
static void prepare_without_preload(Recorder *self, SondeLoadability obstacle) {
  const char *path = sonde_program_get_path(self->program);
  g_autofree char *cause = g_strdup_printf(_("Sonde’s library cannot enter “%s”: %s"), path,
                                           sonde_injection_describe_obstacle(obstacle));
  if (obstacle == SONDE_UNLOADABLE_PRIVILEGED || sonde_loadability_is_for_other_processor(path) ||
      !sonde_access_check_child(path, &self->settings, NULL))
    go_unmeasured(self, cause);
  else
    self->note = g_strdup_printf("%s. %s", cause,
                                 _("It is sampled from outside, where no calls are counted"));
}

static gboolean prepare(Recorder *self, GError **error) {
  const char *path = sonde_program_get_path(self->program);
  g_autofree char *loadable = NULL;
  g_autofree char *preload = sonde_injection_find_preload(&self->settings, &loadable, error);
  if (!preload)
    return FALSE;
  sonde_loadability_trust_own_loader();
  SondeLoadability obstacle =
      sonde_loadability_check(&(SondeExecution){path, self->request->arguments, environ}, loadable);
  if (obstacle == SONDE_UNLOADABLE_STATIC)
    return sonde_access_check_child(path, &self->settings, error);
  if (obstacle == SONDE_LOADABLE && self->settings.ticks == SONDE_TICKS_NONE &&
      !self->settings.has_perf_clock)
    obstacle = SONDE_UNLOADABLE_NO_CLOCK;
  if (obstacle != SONDE_LOADABLE) {
    prepare_without_preload(self, obstacle);
    return TRUE;
  }
  if ((self->listener = sonde_channel_listen(&self->settings, error)) < 0)
    return FALSE;
  self->preload = g_steal_pointer(&preload);
  self->environment = sonde_injection_dup_environment(loadable, &self->settings);
  return TRUE;
}

gboolean sonde_record_claim_folder(const SondeRecordRequest *request,
                                   const SondeFolderRequest *folder, SondeRecordResult *result,
                                   GError **error) {
  g_autofree char *earlier = NULL;
  result->folder = sonde_run_folder_claim(folder, &earlier, error);
  if (earlier) {
    g_autofree char *message =
        g_strdup_printf(_("The job has been requeued. Its earlier attempt is now “%s”"), earlier);
    request->warn(message);
  }
  return result->folder != NULL;
}

// Every rank sees that a folder is another run's. A wrong path may be wrong on one host only, and a
// full or failing disk may fail one rank only.
static gboolean is_refusal(const SondeRecordRequest *request, const GError *failure) {
  switch (failure->code) {
  case G_IO_ERROR_EXISTS:
    return TRUE;
  case G_IO_ERROR_NOT_FOUND:
  case G_IO_ERROR_NOT_DIRECTORY:
  case G_IO_ERROR_PERMISSION_DENIED:
  case G_IO_ERROR_READ_ONLY:
    return !sonde_record_must_go_on(request);
  default:
    return !sonde_launch_has_peers(request->launch);
  }
}

static gboolean find_folder(Recorder *self, SondeRecordResult *result, GError **error) {
  SondeFolderRequest folder = describe_folder(self->request);
  g_autoptr(GError) failure = NULL;
  if (sonde_record_claim_folder(self->request, &folder, result, &failure))
    return TRUE;
  if (is_refusal(self->request, failure)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  folder.wanted = NULL;
  if (self->request->folder && sonde_record_claim_folder(self->request, &folder, result, NULL)) {
    g_autofree char *outcome = g_strdup_printf(_("This rank records into “%s”"), result->folder);
    warn(self->request, failure->message, outcome);
  } else {
    go_unmeasured(self, failure->message);
  }
  return TRUE;
}

// A rank that is not measured joins the folder too, so that the job is concluded.
static gboolean start(Recorder *self, SondeRecordResult *result, GError **error) {
  const SondeRecordRequest *request = self->request;
  if (!(self->program = sonde_program_new(request->arguments, error)))
    return FALSE;
  g_autoptr(GError) obstacle = NULL;
  if (!prepare(self, &obstacle) && !sonde_record_must_go_on(request)) {
    g_propagate_error(error, g_steal_pointer(&obstacle));
    return FALSE;
  }
  if (obstacle)
    go_unmeasured(self, obstacle->message);
  if ((self->is_measured || sonde_launch_has_peers(request->launch)) &&
      !find_folder(self, result, error))
    return FALSE;
  if (sonde_program_start(self->program,
                          self->is_measured && self->preload ? self->environment : environ, error))
    return TRUE;
  if (result->folder && !request->launch->has_outer_sonde)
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

static void measure(Recorder *self, SondeRecordResult *result) {
  const SondeRecordRequest *request = self->request;
  g_autofree char *name = g_path_get_basename(sonde_program_get_path(self->program)),
                  *command = sonde_quote_command(request->arguments);
  self->supervisor =
      sonde_supervisor_new(request->events, result->folder, request->launch->rank, result);
  sonde_supervisor_describe(
      self->supervisor,
      &(SondeSubject){name, command, environ, request->launch->size, self->note, self->preload});
  supervise(self, &result->end);
  if (!result->has_measured)
    g_set_error(result->trouble ? NULL : &result->trouble, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("Nothing was measured: “%s” ended before Sonde’s library started in it, or a "
                  "limit on file size or memory left that no room"),
                request->arguments[0]);
}

void sonde_record_finish(const SondeRecordRequest *request, SondeRecordResult *result) {
  const SondeLaunch *launch = request->launch;
  SondeJobEnd job = {.folder = result->folder,
                     .launch = launch,
                     .fraction = request->events->rank_fraction,
                     .most_ranks = SONDE_MOST_ANALYSED_RANKS};
  if (!result->folder || !sonde_job_end_arrive(&job, result->files))
    return;
  result->job = sonde_job_end_list_files(&job);
  result->concludes = result->has_measured || result->job.n_ranks > 0;
  if (launch->rank >= 0)
    sonde_run_folder_tidy(launch);
  else if (!result->concludes)
    sonde_run_folder_abandon(result->folder);
}

gboolean sonde_record(const SondeRecordRequest *request, SondeRecordResult *result,
                      GError **error) {
  g_auto(Recorder) self = {.request = request,
                           .settings = request->events->settings,
                           .is_measured = TRUE,
                           .listener = -1};
  if (!start(&self, result, error))
    return FALSE;
  if (self.is_measured)
    measure(&self, result);
  else
    sonde_program_await_end(self.program, &result->end);
  sonde_record_finish(request, result);
  return TRUE;
}

void sonde_record_result_clear(SondeRecordResult *result) {
  g_free(result->folder);
  g_clear_pointer(&result->files, g_ptr_array_unref);
  g_clear_pointer(&result->job.files, g_ptr_array_unref);
  g_clear_error(&result->trouble);
}
