#include "recorder.h"

#include "channel-drain.h"
#include "injection.h"
#include "machine-facts.h"
#include "measured-process.h"
#include "run-folder.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

enum { DRAIN_PERIOD_NS = 20000000, FLUSH_PERIOD_NS = 500000000 };

typedef struct {
  SondeRecording recording;
  SondeSettings settings;
  SondeProgram *program;
  SondeLaunch launch;
  int listener;
  GHashTable *processes; // By pid.
  SondeRecordResult *result;
  guint64 look_period_ns, next_look_ns, next_flush_ns;
} Recorder;

static void free_recorder(Recorder *self) {
  g_hash_table_unref(self->processes);
  if (self->listener >= 0)
    close(self->listener);
  sonde_launch_clear(&self->launch);
  g_clear_pointer(&self->program, sonde_program_free);
  g_free(self->recording.measurements);
  g_free(self->recording.preload);
  g_free(self->recording.vdso_copy);
  g_free(self->recording.message);
  g_hash_table_unref(self->recording.facts);
  ZSTD_freeCCtx(self->recording.compressor);
  g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, free_recorder)

static Recorder *new_recorder(const SondeEvents *events, SondeRecordResult *result) {
  Recorder *self = g_new0(Recorder, 1);
  self->recording.events = events;
  self->recording.compressor = ZSTD_createCCtx();
  self->recording.facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->recording.message = g_new(guint64, SONDE_RING_WORDS);
  self->settings = events->settings;
  self->listener = -1;
  self->processes =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sonde_measured_process_free);
  self->result = result;
  self->look_period_ns = events->wait_period_ns;
  return self;
}

// Only the first trouble is kept.
static GError **get_trouble(Recorder *self) {
  return self->result->trouble ? NULL : &self->result->trouble;
}

static void accept_channels(Recorder *self) {
  pid_t pid;
  guint32 capacity;
  for (SondeChannel *channel;
       (channel = sonde_channel_accept(self->listener, &self->settings, &pid, &capacity));) {
    SondeMeasuredProcess *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
    gint64 rank = self->launch.rank >= 0 ? self->launch.rank : channel->rank;
    if (!process && !self->result->trouble &&
        (process = sonde_measured_process_new(&self->recording, pid, get_trouble(self))))
      g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
    if (process) {
      sonde_measured_process_enter(process, channel, capacity, rank);
      self->result->has_measured = TRUE;
    } else {
      channel->paused = TRUE;
      sonde_channel_close(channel, capacity);
    }
  }
}

// Returns TRUE for a process that is done with.
static gboolean drain_process(gpointer pid, gpointer process, gpointer data) {
  gboolean has_ended = kill(GPOINTER_TO_INT(pid), 0) != 0 && errno == ESRCH;
  if (!has_ended) {
    sonde_measured_process_drain(process);
    return FALSE;
  }
  sonde_measured_process_finish(process);
  sonde_measured_process_flush(process, get_trouble(data));
  return TRUE;
}

static void look_at_process(gpointer, gpointer process, gpointer data) {
  sonde_measured_process_look_for_waits(process, ((Recorder *)data)->look_period_ns);
}

// With many threads the looks grow rarer, so that the supervisor stays a small load. Their
// spacing varies, lest a periodic program be always seen in the same phase.
static void look_for_waits(Recorder *self, guint64 now_ns) {
  enum { REST_TO_WORK_RATIO = 200, SMOOTHING = 16 };
  guint64 start_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  g_hash_table_foreach(self->processes, look_at_process, self);
  guint64 rest_ns = (sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_TO_WORK_RATIO;
  guint64 wanted_ns = self->recording.events->wait_period_ns;
  // A user who asks for a higher rate accepts its cost.
  rest_ns = rest_ns / 1000 * MIN(wanted_ns, DRAIN_PERIOD_NS) / (DRAIN_PERIOD_NS / 1000);
  rest_ns = MIN(MIN(rest_ns, 4 * self->look_period_ns), FLUSH_PERIOD_NS);
  self->look_period_ns =
      MAX((self->look_period_ns * (SMOOTHING - 1) + rest_ns) / SMOOTHING, wanted_ns);
  self->next_look_ns =
      now_ns + (guint64)((double)self->look_period_ns * g_random_double_range(0.7, 1.3));
}

static gboolean flush_process(gpointer, gpointer process, gpointer data) {
  return !sonde_measured_process_flush(process, get_trouble(data));
}

static void supervise(Recorder *self) {
  // A job that is killed at once still leaves files that open.
  self->next_flush_ns = sonde_clock_ns(CLOCK_MONOTONIC) + FLUSH_PERIOD_NS / 5;
  guint64 timeout_ns = DRAIN_PERIOD_NS;
  GPollFD listener = {.fd = self->listener, .events = G_IO_IN};
  while (!sonde_program_wait(self->program, &listener, timeout_ns, &self->result->end)) {
    if (listener.revents)
      accept_channels(self);
    g_hash_table_foreach_remove(self->processes, drain_process, self);
    guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
    if (now_ns >= self->next_look_ns)
      look_for_waits(self, now_ns);
    if (now_ns >= self->next_flush_ns) {
      g_hash_table_foreach_remove(self->processes, flush_process, self);
      self->next_flush_ns = now_ns + FLUSH_PERIOD_NS;
    }
    timeout_ns = MIN(self->next_look_ns - now_ns, DRAIN_PERIOD_NS * 3 / 2);
  }
}

static gint64 to_ns(struct timeval time) {
  return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

static void finish_process(gpointer pid, gpointer process, gpointer data) {
  Recorder *self = data;
  sonde_measured_process_finish(process);
  SondeMeasurementWriter *writer = sonde_measured_process_get_writer(process);
  const SondeProgramEnd *end = &self->result->end;
  if (GPOINTER_TO_INT(pid) == sonde_program_get_pid(self->program)) {
    sonde_measurement_writer_set_number(writer, "status", end->status);
    sonde_measurement_writer_set_number(writer, "real_cpu_ns",
                                        to_ns(end->usage.ru_utime) + to_ns(end->usage.ru_stime));
    sonde_measurement_writer_set_number(writer, "supervisor_cpu_ns",
                                        (gint64)sonde_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
  }
  sonde_measured_process_flush(process, get_trouble(self));
}

static void add_facts(Recorder *self, const char *note) {
  GHashTable *facts = self->recording.facts;
  sonde_machine_add_facts(facts, self->recording.measurements);
  g_hash_table_insert(facts, g_strdup("command"), sonde_program_dup_command(self->program));
  g_hash_table_insert(facts, g_strdup("program"),
                      g_path_get_basename(sonde_program_get_path(self->program)));
  g_hash_table_insert(facts, g_strdup("ranks"),
                      g_strdup_printf("%" G_GINT64_FORMAT, self->launch.size));
  g_hash_table_insert(facts, g_strdup("cpu_period_ns"),
                      g_strdup_printf("%" G_GUINT64_FORMAT, self->settings.cpu_period_ns));
  if (self->settings.counts_io)
    g_hash_table_insert(facts, g_strdup("counts_io"), g_strdup("1"));
  if (self->settings.counts_calls)
    g_hash_table_insert(facts, g_strdup("counts_calls"), g_strdup("1"));
  if (self->settings.measures_gpu)
    g_hash_table_insert(facts, g_strdup("measures_gpu"), g_strdup("1"));
  if (note)
    g_hash_table_insert(facts, g_strdup("note"), g_strdup(note));
}

static gboolean start(Recorder *self, char **arguments, const char *folder, const char *note,
                      GError **error) {
  g_autofree char *loadable = NULL;
  if (!(self->program = sonde_program_new(arguments, error)) ||
      !sonde_injection_check(sonde_program_get_path(self->program), error) ||
      !(self->recording.preload =
            sonde_injection_find_preload(&self->settings, &loadable, error)) ||
      (self->listener = sonde_channel_listen(&self->settings, error)) < 0)
    return FALSE;
  self->launch = sonde_launch_detect();
  self->result->rank = self->launch.rank;
  if (!(self->result->folder = sonde_run_folder_claim(folder, arguments[0], &self->launch, error)))
    return FALSE;
  self->recording.measurements =
      g_build_filename(self->result->folder, SONDE_MEASUREMENTS_FOLDER, NULL);
  g_auto(GStrv) environment = sonde_injection_dup_environment(loadable, &self->settings);
  if (!sonde_program_start(self->program, environment, error)) {
    sonde_run_folder_abandon(self->result->folder);
    return FALSE;
  }
  add_facts(self, note);
  return TRUE;
}

gboolean sonde_record(char **arguments, const char *folder, const SondeEvents *events,
                      const char *note, SondeRecordResult *result, GError **error) {
  g_autoptr(Recorder) self = new_recorder(events, result);
  if (!start(self, arguments, folder, note, error))
    return FALSE;
  supervise(self);
  accept_channels(self);
  g_hash_table_foreach(self->processes, finish_process, self);
  if (!result->has_measured) {
    sonde_run_folder_abandon(result->folder);
    g_set_error(get_trouble(self), G_IO_ERROR, G_IO_ERROR_FAILED,
                _("Nothing was measured: “%s” ended before Sonde’s library started in it, or a "
                  "limit on file size or memory left that no room"),
                arguments[0]);
  }
  result->is_complete =
      sonde_run_folder_finish(result->folder, &self->launch,
                              sonde_launch_count_chosen(&self->launch, events->rank_fraction));
  return TRUE;
}

void sonde_record_result_clear(SondeRecordResult *result) {
  g_free(result->folder);
  g_clear_error(&result->trouble);
}
