#include "supervisor.h"

#include "channel-drain.h"
#include "machine-facts.h"
#include "measured-process.h"
#include "proc-files.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { DRAIN_PERIOD_NS = 20000000, FLUSH_PERIOD_NS = 500000000 };

struct SondeSupervisor {
  SondeRecording recording;
  gint64 rank;
  GHashTable *processes; // By pid.
  GPtrArray *ended;      // Processes whose files are not yet whole.
  SondeRecordResult *result;
  guint64 attached_ticks; // Processes that began before this are older than the recording.
  guint64 look_period_ns, next_look_ns, next_search_ns, next_flush_ns;
  guint64 listed_ns, found_wait_ns, looked_cpu_ns;
  pid_t last_pid;                       // The host's newest thread,
  guint n_same_last_pids;               // and at how many searches in a row it was that.
  guint64 poll_period_ns, next_poll_ns; // The latter is 0 while nothing is measured from outside.
};

SondeSupervisor *sonde_supervisor_new(const SondeEvents *events, const char *folder, gint64 rank,
                                      SondeRecordResult *result) {
  SondeSupervisor *self = g_new0(SondeSupervisor, 1);
  self->recording.events = events;
  self->recording.measurements = g_build_filename(folder, SONDE_MEASUREMENTS_FOLDER, NULL);
  self->recording.stopper = sonde_stopper_new();
  self->recording.compressor = ZSTD_createCCtx();
  self->recording.facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->recording.message = g_new(guint64, SONDE_RING_WORDS);
  self->rank = rank;
  self->processes =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sonde_measured_process_free);
  self->ended = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_measured_process_free);
  self->result = result;
  result->files = g_ptr_array_new_with_free_func(g_free);
  self->look_period_ns = events->wait_period_ns;
  // A job that is killed at once still leaves files that open.
  self->next_flush_ns = sonde_clock_ns(CLOCK_MONOTONIC) + FLUSH_PERIOD_NS / 5;
  return self;
}

void sonde_supervisor_free(SondeSupervisor *self, guint64 patience_ns) {
  g_hash_table_unref(self->processes);
  g_ptr_array_unref(self->ended);
  sonde_stopper_free(self->recording.stopper, patience_ns);
  g_free(self->recording.measurements);
  g_free(self->recording.preload);
  g_free(self->recording.vdso_copy);
  g_free(self->recording.message);
  g_hash_table_unref(self->recording.facts);
  ZSTD_freeCCtx(self->recording.compressor);
  g_free(self);
}

void sonde_supervisor_describe(SondeSupervisor *self, const SondeSubject *subject) {
  const SondeSettings *settings = &self->recording.events->settings;
  g_autofree char *n_ranks = g_strdup_printf("%" G_GINT64_FORMAT, subject->n_ranks),
                  *period = g_strdup_printf("%" G_GUINT64_FORMAT, settings->cpu_period_ns);
  const char *const facts[][2] = {
      {"command", subject->command},
      {"program", subject->program},
      {"ranks", n_ranks},
      {"cpu_period_ns", period},
      {"counts_io", settings->counts_io ? "1" : NULL},
      {"counts_calls", settings->counts_calls ? "1" : NULL},
      {"measures_gpu", settings->measures_gpu ? "1" : NULL},
      {"sampled_at_ticks", settings->has_perf_clock || self->recording.is_attached ? NULL : "1"},
      {"note.subject", subject->note}};
  for (gsize i = 0; i < G_N_ELEMENTS(facts); i++)
    if (facts[i][1])
      g_hash_table_insert(self->recording.facts, g_strdup(facts[i][0]), g_strdup(facts[i][1]));
  const GPtrArray *notes = self->recording.events->notes;
  for (guint i = 0; i < notes->len; i++)
    g_hash_table_insert(self->recording.facts, g_strdup_printf("note.%u", i),
                        g_strdup(notes->pdata[i]));
  sonde_machine_add_facts(self->recording.facts, self->recording.measurements,
                          subject->environment);
  self->recording.preload = g_strdup(subject->preload ? subject->preload : "");
}

// Only the first trouble is kept.
static GError **get_trouble(SondeSupervisor *self) {
  return self->result->trouble ? NULL : &self->result->trouble;
}

static SondeMeasuredProcess *get_process(SondeSupervisor *self, pid_t pid) {
  SondeMeasuredProcess *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
  if (process)
    return process;
  process = sonde_measured_process_new(&self->recording, pid);
  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
  const char *path = sonde_measurement_writer_get_path(sonde_measured_process_get_writer(process));
  g_ptr_array_add(self->result->files, g_path_get_basename(path));
  self->result->has_measured = TRUE;
  return process;
}

static void close_file(SondeSupervisor *self, SondeMeasuredProcess *process) {
  sonde_measured_process_flush(process);
  sonde_measurement_writer_close(sonde_measured_process_get_writer(process), get_trouble(self));
}

void sonde_supervisor_add_channel(SondeSupervisor *self, pid_t pid, SondeChannel *channel,
                                  guint32 capacity) {
  sonde_measured_process_enter(get_process(self, pid), channel, capacity, self->rank);
}

// A process may have Sonde itself among its descendants.
static void adopt(SondeSupervisor *self, pid_t pid, SondeThreadAge age) {
  SondeMeasuredProcess *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
  SondeTaskStat stat;
  if ((process && sonde_measured_process_is_outside(process)) || pid == getpid() ||
      pid == getppid() || !sonde_proc_read_stat(pid, pid, &stat))
    return;
  sonde_measured_process_enter_from_outside(
      get_process(self, pid), stat.start_ticks < self->attached_ticks ? SONDE_THREAD_IS_OLDER : age,
      self->rank);
}

void sonde_supervisor_adopt(SondeSupervisor *self, pid_t pid) {
  adopt(self, pid, SONDE_THREAD_IS_NEW);
}

// One that has gained privileges cannot be read.
static void adopt_unknown(SondeSupervisor *self, const GArray *pids, SondeThreadAge age) {
  for (guint i = 0; i < pids->len; i++) {
    pid_t pid = g_array_index(pids, pid_t, i);
    SondeTaskStat stat;
    if (!g_hash_table_contains(self->processes, GINT_TO_POINTER(pid)) &&
        (age != SONDE_THREAD_IS_STRAY ||
         (sonde_proc_find_live_thread(pid, &stat) && stat.first_sp)))
      adopt(self, pid, age);
  }
}

void sonde_supervisor_attach(SondeSupervisor *self, pid_t pid) {
  self->recording.is_attached = TRUE;
  self->attached_ticks = sonde_clock_ns(CLOCK_BOOTTIME) / (1000000000 / sysconf(_SC_CLK_TCK)) + 1;
  sonde_supervisor_adopt(self, pid);
}

gboolean sonde_supervisor_is_measuring(const SondeSupervisor *self, pid_t pid) {
  const SondeMeasuredProcess *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
  return process && !sonde_measured_process_has_ended(process);
}

// Returns TRUE for a process that is done with.
static gboolean drain_process(gpointer pid, gpointer process, gpointer data) {
  gboolean has_ended = kill(GPOINTER_TO_INT(pid), 0) != 0 && errno == ESRCH;
  if (!has_ended) {
    sonde_measured_process_drain(process);
    return FALSE;
  }
  sonde_measured_process_finish(process);
  SondeSupervisor *self = data;
  g_ptr_array_add(self->ended, process);
  return TRUE;
}

// What a full disk has refused is tried again.
static void close_ended(SondeSupervisor *self, guint first) {
  for (guint i = self->ended->len; i-- > first;)
    if (sonde_measured_process_flush(self->ended->pdata[i])) {
      close_file(self, self->ended->pdata[i]);
      g_ptr_array_remove_index_fast(self->ended, i);
    }
}

// Lest a periodic program be always seen in the same phase.
static guint64 vary(guint64 period_ns) {
  return (guint64)((double)period_ns * g_random_double_range(0.7, 1.3));
}

// Each poll may stop a thread once. Copies of stacks wait in their rings for a few periods. With
// many threads the polls grow rarer, but not so rare that a ring overflows.
static void poll_from_outside(SondeSupervisor *self, guint64 now_ns) {
  enum { REST_TO_WORK_RATIO = 10, PERIODS_IN_RING = 3, LEAST_PERIOD_NS = 200000 };
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(pid_t)),
                    children = g_array_new(FALSE, FALSE, sizeof(pid_t));
  SondeOutsidePoll poll = {
      .interval_ns = self->poll_period_ns, .children = children, .programs = found};
  guint64 start_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  gboolean is_wanted = FALSE;
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, self->processes);
  for (gpointer process; g_hash_table_iter_next(&processes, NULL, &process);)
    is_wanted |= sonde_measured_process_poll(process, &poll);
  for (guint i = 0; i < found->len; i++)
    sonde_supervisor_adopt(self, g_array_index(found, pid_t, i));
  adopt_unknown(self, children, SONDE_THREAD_IS_NEW);
  guint64 rest_ns = (sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_TO_WORK_RATIO;
  const SondeSettings *settings = &self->recording.events->settings;
  guint64 wanted_ns = poll.is_loading        ? 0
                      : poll.needs_stops     ? settings->cpu_period_ns
                      : settings->n_counters ? MIN(settings->cpu_period_ns, sonde_tick_ns())
                                             : settings->cpu_period_ns * PERIODS_IN_RING;
  wanted_ns = MIN(wanted_ns, self->look_period_ns);
  self->poll_period_ns = CLAMP(MAX(wanted_ns, rest_ns), LEAST_PERIOD_NS, DRAIN_PERIOD_NS);
  self->next_poll_ns = is_wanted || found->len ? now_ns + vary(self->poll_period_ns) : 0;
}

// With many threads the looks grow rarer, so that the supervisor stays a small load. Its waking
// counts too while no thread begins a wait, as there may then be no processor to spare.
static void look_for_waits(SondeSupervisor *self, guint64 now_ns) {
  enum { REST_TO_WORK_RATIO = 200, SMOOTHING = 16, MOST_WAKING_NS = 200000 };
  guint64 start_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, self->processes);
  for (gpointer process; g_hash_table_iter_next(&processes, NULL, &process);)
    if (sonde_measured_process_look_for_waits(process, self->look_period_ns))
      self->found_wait_ns = now_ns;
  guint64 end_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  guint64 waking_ns = now_ns > self->found_wait_ns + FLUSH_PERIOD_NS / 2
                          ? MIN(start_ns - self->looked_cpu_ns, MOST_WAKING_NS)
                          : 0;
  guint64 rest_ns = (end_ns - start_ns + waking_ns) * REST_TO_WORK_RATIO;
  self->looked_cpu_ns = end_ns;
  guint64 wanted_ns = self->recording.events->wait_period_ns;
  // A user who asks for a higher rate accepts its cost.
  rest_ns = rest_ns / 1000 * MIN(wanted_ns, DRAIN_PERIOD_NS) / (DRAIN_PERIOD_NS / 1000);
  rest_ns = MIN(MIN(rest_ns, 4 * self->look_period_ns), FLUSH_PERIOD_NS);
  self->look_period_ns =
      MAX((self->look_period_ns * (SMOOTHING - 1) + rest_ns) / SMOOTHING, wanted_ns);
  self->next_look_ns = now_ns + vary(self->look_period_ns);
}

static void search_process(gpointer, gpointer process, gpointer children) {
  sonde_measured_process_search(process, children);
}

// While no thread starts on the host, all that a search could find is another program.
static gboolean may_have_new_threads(SondeSupervisor *self, guint64 now_ns) {
  enum { SEARCHES_TO_FIND = 3 };
  pid_t last_pid = sonde_proc_read_last_pid();
  self->n_same_last_pids = last_pid == self->last_pid ? self->n_same_last_pids + 1 : 0;
  self->last_pid = last_pid;
  if (self->n_same_last_pids >= SEARCHES_TO_FIND && now_ns < self->listed_ns + FLUSH_PERIOD_NS)
    return FALSE;
  self->listed_ns = now_ns;
  return TRUE;
}

static void search_for_strays(SondeSupervisor *self, guint64 now_ns) {
  enum { REST_TO_WORK_RATIO = 300 };
  guint64 start_ns = sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(pid_t));
  gboolean lists = may_have_new_threads(self, now_ns);
  g_hash_table_foreach(self->processes, search_process, lists ? children : NULL);
  guint64 rest_ns = (sonde_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_TO_WORK_RATIO;
  adopt_unknown(self, children, SONDE_THREAD_IS_STRAY);
  guint64 least_ns = lists ? DRAIN_PERIOD_NS / 2 : 3 * DRAIN_PERIOD_NS;
  self->next_search_ns = now_ns + CLAMP(rest_ns, least_ns, 2ull * FLUSH_PERIOD_NS);
}

static void flush_process(gpointer, gpointer process, gpointer) {
  sonde_measured_process_flush(process);
}

// Samples are taken before each look, to keep the order of time.
guint64 sonde_supervisor_work(SondeSupervisor *self) {
  sonde_stopper_serve(self->recording.stopper);
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  if (now_ns >= self->next_poll_ns) {
    guint n_unwritten = self->ended->len;
    g_hash_table_foreach_steal(self->processes, drain_process, self);
    close_ended(self, n_unwritten);
    if (now_ns >= self->next_search_ns)
      search_for_strays(self, now_ns);
    poll_from_outside(self, now_ns);
    sonde_stopper_serve(self->recording.stopper);
    if (now_ns + (self->next_poll_ns ? self->poll_period_ns / 2 : 0) >= self->next_look_ns)
      look_for_waits(self, now_ns);
    if (now_ns >= self->next_flush_ns) {
      g_hash_table_foreach(self->processes, flush_process, NULL);
      close_ended(self, 0);
      self->next_flush_ns = now_ns + FLUSH_PERIOD_NS;
    }
  }
  guint64 next_ns = self->next_poll_ns ? self->next_poll_ns : self->next_look_ns;
  now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  return MIN(MAX(next_ns, now_ns) - now_ns, 2ull * DRAIN_PERIOD_NS);
}

static gint64 to_ns(struct timeval time) {
  return time.tv_sec * 1000000000 + time.tv_usec * 1000;
}

void sonde_supervisor_finish(SondeSupervisor *self, pid_t first, const SondeProgramEnd *end) {
  GHashTableIter processes;
  g_hash_table_iter_init(&processes, self->processes);
  for (gpointer pid, process; g_hash_table_iter_next(&processes, &pid, &process);) {
    sonde_measured_process_finish(process);
    SondeMeasurementWriter *writer = sonde_measured_process_get_writer(process);
    if (GPOINTER_TO_INT(pid) == first)
      sonde_measurement_writer_set_number(writer, "supervisor_cpu_ns",
                                          (gint64)sonde_clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    if (GPOINTER_TO_INT(pid) == first && end) {
      sonde_measurement_writer_set_number(writer, "status", end->status);
      sonde_measurement_writer_set_number(writer, "real_cpu_ns",
                                          to_ns(end->usage.ru_utime) + to_ns(end->usage.ru_stime));
    }
    close_file(self, process);
  }
  for (guint i = 0; i < self->ended->len; i++)
    close_file(self, self->ended->pdata[i]);
}
