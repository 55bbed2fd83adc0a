#include "measured-process.h"

#include "../launch/launch.h"
#include "../launch/launcher-command.h"
#include "../launch/loadability.h"
#include "../outside/access.h"
#include "../outside/awaited-programs.h"
#include "../outside/strays.h"
#include "blocked-culprits.h"
#include "channel-drain.h"
#include "channel-reader.h"
#include "machine-facts.h"
#include "proc-files.h"

#include <glib/gi18n.h>

// The channel's counts of what went wrong or was spent, and the facts that they become.
static const struct {
  const char *fact;
  gsize offset;
} counts[] = {
#define COUNT(member)                                                                              \
  { #member, offsetof(SondeChannel, member) }
    COUNT(overhead_ns),          COUNT(lost_samples),
    COUNT(slowed_samples),       COUNT(failed_timers),
    COUNT(failed_counters),      COUNT(failed_fast_clocks),
    COUNT(multiplexed_samples),  COUNT(pauses),
    COUNT(migrations),           COUNT(pathless_calls),
    COUNT(unknown_mpi),          COUNT(own_allocator),
    COUNT(folded_paths),         COUNT(pace_sum),
    COUNT(pace_readings),        COUNT(locked_threads),
    COUNT(estimated_mpi_calls),
#define GPU_COUNT(member)                                                                          \
  { #member, offsetof(SondeChannel, gpu.member) }
    GPU_COUNT(lost_gpu_records), GPU_COUNT(failed_gpu_starts),
    GPU_COUNT(open_gpu_buffers),
};

static const SondeChannelReader *const readers[] = {&sonde_ledger_reader, &sonde_gpu_reader};

#define TELL_READERS(self, function, ...)                                                          \
  for (gsize reader = 0; reader < G_N_ELEMENTS(readers); reader++)                                 \
    if (readers[reader]->function)                                                                 \
  readers[reader]->function((self)->reader_states[reader] __VA_OPT__(, ) __VA_ARGS__)

struct SondeMeasuredProcess {
  SondeMeasuredImage image;
  gpointer reader_states[G_N_ELEMENTS(readers)]; // These two last as long as the channel.
  SondeStrays *strays;
  gboolean is_confined; // The preload has said so, and stopped.
  gboolean is_much_in_kernel;
  GHashTable *threads; // By tid.
  guint64 looked_ns;
  guint64 looked_cpu_ns, looked_sampled_ns; // Its clock then, and what had been sampled.
  gboolean has_entered, is_outside, has_ended;
  SondeOutsideProcess *outside; // NULL between two programs.
  SondeThreadAge age;           // Of the next.
  gint64 rank;                  // Of the job that Sonde runs in, or -1.
  SondeOutsideCounts outside_counts;
  SondeAwaitedPrograms *awaited;
  guint n_unmeasured, n_flushes;
  gint64 earlier_counts[G_N_ELEMENTS(counts)]; // Of the programs before the last exec.
  gint64 written_counts[G_N_ELEMENTS(counts)];
};

SondeMeasuredProcess *sonde_measured_process_new(SondeRecording *recording, pid_t pid) {
  g_autofree char *stem = g_strdelimit(g_strdup_printf("%s-%d", g_get_host_name(), pid), "/", '_');
  SondeMeasurementWriter *writer =
      sonde_measurement_writer_new(recording->measurements, stem, recording->compressor);
  GHashTableIter facts;
  g_hash_table_iter_init(&facts, recording->facts);
  for (gpointer key, value; g_hash_table_iter_next(&facts, &key, &value);)
    sonde_measurement_writer_set_fact(writer, key, value);
  sonde_measurement_writer_set_number(writer, "pid", pid);

  const GArray *metrics = recording->events->metrics;
  for (guint i = 0; i < metrics->len; i++)
    sonde_measurement_writer_add_metric(writer, &g_array_index(metrics, SondeMeasuredMetric, i));

  SondeMeasuredProcess *self = g_new0(SondeMeasuredProcess, 1);
  sonde_measured_image_init(&self->image, recording, writer, pid);
  self->awaited = sonde_awaited_programs_new(pid);
  self->threads =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sonde_measured_thread_free);
  return self;
}

SondeMeasurementWriter *sonde_measured_process_get_writer(SondeMeasuredProcess *self) {
  return self->image.writer;
}

static void take_thread(SondeMeasuredProcess *self, guint type, const SondeThreadMessage *message) {
  gpointer tid = GUINT_TO_POINTER(message->tid);
  if (self->strays)
    sonde_strays_note_thread(self->strays, (pid_t)message->tid, type == SONDE_MESSAGE_THREAD_END);
  SondeMeasuredThread *thread = g_hash_table_lookup(self->threads, tid);
  if (type == SONDE_MESSAGE_THREAD_BEGIN && thread && (pid_t)message->tid == self->image.pid) {
    sonde_measured_thread_restart(thread, message);
  } else if (type == SONDE_MESSAGE_THREAD_BEGIN) {
    g_hash_table_insert(self->threads, tid, sonde_measured_thread_new(&self->image, message));
  } else if (thread) {
    sonde_measured_thread_end(thread, message);
    g_hash_table_remove(self->threads, tid);
  }
}

static void take_sample(SondeMeasuredProcess *self, const SondeSampleMessage *message,
                        gsize bytes) {
  SondeMeasuredThread *thread = g_hash_table_lookup(self->threads, GUINT_TO_POINTER(message->tid));
  if (thread)
    sonde_measured_thread_add_sample(thread, message, (const SondeFrame *)(message + 1),
                                     (bytes - sizeof *message) / sizeof(SondeFrame));
}

static void note_unmeasured(SondeMeasuredProcess *self, guint obstacle, const char *path) {
  g_autofree char *key = g_strdup_printf("unmeasured.%u", self->n_unmeasured++);
  g_autofree char *value = g_strdup_printf("%u %s", obstacle, path);
  sonde_measurement_writer_set_fact(self->image.writer, key, value);
}

static void take_unmeasured(SondeMeasuredProcess *self, const guint64 *body) {
  const char *path = (const char *)&body[1];
  if (body[0] != SONDE_UNLOADABLE_SPAWNED && body[0] != SONDE_UNLOADABLE_PRIVILEGED &&
      !sonde_loadability_is_for_other_processor(path) &&
      !sonde_access_find_inside_option(&self->image.recording->events->settings))
    sonde_awaited_programs_add(self->awaited, path, body[0]);
  else if (body[0] != SONDE_UNLOADABLE_SPAWNED || self->rank >= 0) // Or the launcher is followed.
    note_unmeasured(self, body[0], path);
}

static void note_missed_programs(SondeMeasuredProcess *self, gboolean is_over) {
  SondeLoadability obstacle;
  for (char *path; (path = sonde_awaited_programs_take_missed(self->awaited, is_over, &obstacle));
       g_free(path))
    note_unmeasured(self, obstacle, path);
}

static void drain(SondeMeasuredProcess *self, gboolean is_over) {
  void *body = self->image.recording->message;
  gsize bytes;
  TELL_READERS(self, begin_drain, is_over);
  // A busy process must not keep the supervisor from the others.
  guint64 start = self->image.channel->tail;
  for (guint type; self->image.channel->tail - start < SONDE_RING_WORDS &&
                   (type = sonde_channel_receive(self->image.channel, is_over, body, &bytes));)
    if (type == SONDE_MESSAGE_SAMPLE && bytes >= sizeof(SondeSampleMessage))
      take_sample(self, body, bytes);
    else if (type == SONDE_MESSAGE_MODULE && bytes >= sizeof(SondeModuleMessage))
      sonde_measured_image_add_module(&self->image, body);
    else if ((type == SONDE_MESSAGE_THREAD_BEGIN || type == SONDE_MESSAGE_THREAD_END) &&
             bytes == sizeof(SondeThreadMessage))
      take_thread(self, type, body);
    else if (type == SONDE_MESSAGE_UNMEASURED && bytes > sizeof(guint64))
      take_unmeasured(self, body);
    else if (type == SONDE_MESSAGE_CONFINED)
      self->is_confined = TRUE;
    else
      TELL_READERS(self, take_message, type, body, bytes);
  TELL_READERS(self, end_drain);
  if (self->image.recording->events->settings.ticks == SONDE_TICKS_ALL)
    return;
  self->is_much_in_kernel = FALSE;
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
    self->is_much_in_kernel |= sonde_measured_thread_catch_up(thread);
}

void sonde_measured_process_drain(SondeMeasuredProcess *self) {
  if (self->image.channel)
    drain(self, FALSE);
}

static gint64 get_count(const SondeMeasuredProcess *self, gsize i) {
  const SondeChannel *channel = self->image.channel;
  return self->earlier_counts[i] +
         (channel ? G_STRUCT_MEMBER(gint64, channel, counts[i].offset) : 0);
}

static void leave_channel(SondeMeasuredProcess *self) {
  drain(self, TRUE);
  self->image.channel->paused = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
    self->earlier_counts[i] = get_count(self, i);
  TELL_READERS(self, close);
  g_clear_pointer(&self->strays, sonde_strays_free);
}

static void add_count(SondeMeasuredProcess *self, const char *fact, guint64 number) {
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
    self->earlier_counts[i] += g_str_equal(counts[i].fact, fact) ? (gint64)number : 0;
}

static void take_outside_counts(SondeMeasuredProcess *self) {
  SondeOutsideCounts *taken = &self->outside_counts;
  add_count(self, "overhead_ns", taken->overhead_ns);
  add_count(self, "lost_samples", taken->losses.lost_samples);
  add_count(self, "failed_counters", taken->losses.failed_counters);
  add_count(self, "multiplexed_samples", taken->losses.multiplexed_samples);
  taken->overhead_ns = 0;
  taken->losses = (SondeRingLosses){0};
  // Otherwise the program's end tells this for all processes at once.
  if (self->image.recording->is_attached)
    sonde_measurement_writer_set_number(self->image.writer, "real_cpu_ns",
                                        (gint64)taken->real_cpu_ns);
}

static void leave_image(SondeMeasuredProcess *self) {
  if (self->image.channel)
    leave_channel(self);
  g_clear_pointer(&self->outside, sonde_outside_process_free);
  take_outside_counts(self);
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
    sonde_measured_thread_stop_watching(thread, sonde_clock_ns(CLOCK_MONOTONIC));
  sonde_measured_image_leave(&self->image);
}

static gboolean end_unless_main(gpointer tid, gpointer thread, gpointer data) {
  const SondeMeasuredProcess *self = data;
  if (GPOINTER_TO_INT(tid) == self->image.pid)
    return FALSE;
  sonde_measured_thread_end(thread,
                            &(SondeThreadMessage){.time_ns = sonde_clock_ns(CLOCK_MONOTONIC)});
  return TRUE;
}

static void note_entry(SondeMeasuredProcess *self, gint64 rank) {
  self->looked_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  // A launcher or taskset settles these between fork and exec.
  g_autofree char *binding = sonde_machine_dup_binding(self->image.pid);
  if (binding)
    sonde_measurement_writer_set_fact(self->image.writer, "binding", binding);
  if (rank >= 0 || !self->has_entered)
    sonde_measurement_writer_set_number(self->image.writer, "rank", rank);
  self->has_entered = TRUE;
}

// A launcher inside the recording is followed on this host at most.
static void note_job(SondeMeasuredProcess *self) {
  g_autofree char *name = sonde_proc_dup_text(self->image.pid, "comm", NULL);
  if (name && sonde_is_launcher(g_strchomp(name)))
    sonde_measurement_writer_set_fact(self->image.writer, "launcher", name);
  if (self->image.channel->n_ranks > 0)
    sonde_measurement_writer_set_number(self->image.writer, "ranks", self->image.channel->n_ranks);
}

void sonde_measured_process_enter(SondeMeasuredProcess *self, SondeChannel *channel,
                                  guint32 capacity, gint64 rank) {
  leave_image(self);
  g_hash_table_foreach_remove(self->threads, end_unless_main, self);
  self->is_outside = FALSE;
  self->image.channel = channel;
  self->image.capacity = capacity;
  self->has_ended = self->is_confined = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(readers); i++)
    self->reader_states[i] = readers[i]->open(&self->image);
  self->strays = sonde_strays_new(&self->image, self->threads, &self->outside_counts);
  self->rank = rank;
  note_entry(self, rank >= 0 ? rank : channel->rank);
  if (rank < 0)
    note_job(self);
}

// The threads of a process that has ended stay as they stood.
static void enter_next_program(SondeMeasuredProcess *self) {
  leave_image(self);
  pid_t pid = self->image.pid;
  SondeTaskStat stat;
  if (!sonde_proc_find_live_thread(pid, &stat)) {
    self->has_ended = sonde_proc_has_ended(pid);
    return;
  }
  g_hash_table_foreach_remove(self->threads, end_unless_main, self);
  self->outside =
      sonde_outside_process_new(&self->image, self->threads, self->age, &self->outside_counts);
  self->age = SONDE_THREAD_IS_NEW;
  note_entry(self, self->rank >= 0 ? self->rank : sonde_launch_find_rank(pid));
}

void sonde_measured_process_enter_from_outside(SondeMeasuredProcess *self, SondeThreadAge age,
                                               gint64 rank) {
  self->is_outside = TRUE;
  self->age = age;
  self->rank = rank;
  // Even a program that ends before the first poll has had a thread.
  SondeThreadMessage first = {self->image.pid, SONDE_MARK_MAIN_THREAD,
                              .time_ns = sonde_clock_ns(CLOCK_MONOTONIC)};
  if (age == SONDE_THREAD_IS_NEW && !g_hash_table_size(self->threads))
    take_thread(self, SONDE_MESSAGE_THREAD_BEGIN, &first);
  note_entry(self, rank);
  enter_next_program(self);
}

gboolean sonde_measured_process_is_outside(const SondeMeasuredProcess *self) {
  return self->is_outside;
}

static void leave_confined(SondeMeasuredProcess *self) {
  self->is_confined = FALSE;
  sonde_measurement_writer_set_fact(
      self->image.writer, "note.confined",
      _("A process has installed a seccomp filter. From then on it is sampled from outside, where "
        "no calls are counted"));
  sonde_measured_process_enter_from_outside(self, SONDE_THREAD_IS_OLDER, self->rank);
}

void sonde_measured_process_search(SondeMeasuredProcess *self, GArray *children) {
  if (self->strays && !self->image.channel->paused && !sonde_strays_search(self->strays, children))
    sonde_measured_process_enter_from_outside(self, SONDE_THREAD_IS_NEW, self->rank);
}

gboolean sonde_measured_process_poll(SondeMeasuredProcess *self, SondeOutsidePoll *poll) {
  gboolean awaits = sonde_awaited_programs_find(self->awaited, poll->programs);
  awaits |= self->is_much_in_kernel;
  note_missed_programs(self, FALSE);
  if (self->is_confined)
    leave_confined(self);
  if (self->strays)
    awaits |= sonde_strays_poll(self->strays, poll);
  if (!self->is_outside || self->has_ended)
    return awaits;
  if (!self->outside || !sonde_outside_process_poll(self->outside, poll))
    enter_next_program(self);
  poll->is_loading |= !self->outside && !self->has_ended;
  return TRUE;
}

gboolean sonde_measured_process_has_ended(const SondeMeasuredProcess *self) {
  return self->has_ended;
}

static void read_clock(SondeMeasuredProcess *self) {
  guint64 cpu_ns = sonde_proc_read_cpu_ns(self->image.pid);
  if (cpu_ns) {
    self->looked_cpu_ns = cpu_ns;
    self->looked_sampled_ns = self->image.cpu_ns;
  }
}

gboolean sonde_measured_process_look_for_waits(SondeMeasuredProcess *self, guint64 interval_ns) {
  gboolean has_found = FALSE;
  const SondeChannel *channel = self->image.channel;
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
    if (sonde_measured_thread_get_watch(thread))
      has_found |= sonde_wait_watch_look(sonde_measured_thread_get_watch(thread), interval_ns,
                                         channel && channel->paused);
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  if (channel)
    sonde_charge_blocked_culprits(&self->image, self->threads, self->looked_ns, now_ns);
  self->looked_ns = now_ns;
  read_clock(self);
  return has_found;
}

gboolean sonde_measured_process_flush(SondeMeasuredProcess *self) {
  enum { FLUSHES_PER_COUNT = 16 };
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
    if (sonde_measured_thread_get_watch(thread))
      sonde_wait_watch_flush(sonde_measured_thread_get_watch(thread));
  gboolean is_due = !self->image.channel || ++self->n_flushes % FLUSHES_PER_COUNT == 0;
  for (gsize i = 0; is_due && i < G_N_ELEMENTS(counts); i++)
    if (get_count(self, i) != self->written_counts[i]) {
      self->written_counts[i] = get_count(self, i);
      sonde_measurement_writer_set_number(self->image.writer, counts[i].fact,
                                          self->written_counts[i]);
    }
  return sonde_measurement_writer_flush(self->image.writer, NULL);
}

void sonde_measured_process_finish(SondeMeasuredProcess *self) {
  leave_image(self);
  note_missed_programs(self, TRUE);
  read_clock(self);
  // The program's end tells the time only of those descendants that were waited for.
  if (!self->image.recording->is_attached)
    sonde_measurement_writer_set_number(
        self->image.writer, "own_cpu_ns",
        (gint64)(self->looked_cpu_ns + self->image.cpu_ns - self->looked_sampled_ns));
  if (self->image.n_shortened)
    sonde_measurement_writer_set_number(self->image.writer, "shortened_samples",
                                        self->image.n_shortened);
  if (self->image.recording->events->settings.ticks != SONDE_TICKS_ALL)
    sonde_explain_kernel_row(self->image.writer, self->image.kernel_row_ns, self->image.cpu_ns);
  sonde_measurement_writer_set_number(self->image.writer, "end_ns",
                                      (gint64)sonde_clock_ns(CLOCK_MONOTONIC));
}

void sonde_measured_process_free(SondeMeasuredProcess *self) {
  leave_image(self);
  sonde_awaited_programs_free(self->awaited);
  g_hash_table_unref(self->threads);
  sonde_measured_image_clear(&self->image);
  g_free(self);
}
