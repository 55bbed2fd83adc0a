#include "outside-thread.h"

#include "../supervisor/proc-files.h"

#include <unistd.h>

// A sample stands for the time before it that none has met, but only for this many periods.
enum { MAX_MISSED_SAMPLES = 16 };

// After a copy of its stack has been too short, a thread is stopped for its samples this long.
enum { DEEP_SPELL_NS = 1000000000 };

struct SondeOutsideThread {
  SondeMeasuredImage *image;
  SondeMeasuredThread *measured;
  SondeOutsideCounts *counts;
  pid_t tid;
  SondeProcFile clocks_file, position_file;
  SondeTaskClocks clocks; // As last read,
  gint64 clocks_ns;       // which was then.
  gint64 first_cpu_ns;
  guint32 last_node;

  SondeStackRing *ring;
  gboolean has_tried_ring;
  gint64 ring_cpu_ns; // The thread's clock at the ring's last sample.
  gint64 deep_until_ns;

  gboolean is_held;
  gint64 blocked_ns; // By its clocks, at its last stop.
};

static gint64 get_now_ns(void) {
  return (gint64)sonde_clock_ns(CLOCK_MONOTONIC);
}

static gint64 get_period_ns(const SondeOutsideThread *self) {
  return (gint64)self->image->recording->events->settings.cpu_period_ns;
}

static gint64 get_charged_ns(const SondeOutsideThread *self) {
  return (gint64)sonde_measured_thread_get_cpu_ns(self->measured);
}

static gboolean read_clocks(SondeOutsideThread *self) {
  SondeTaskClocks clocks;
  if (!sonde_proc_read_clocks(&self->clocks_file, &clocks))
    return FALSE;
  self->clocks = clocks;
  self->clocks_ns = get_now_ns();
  return TRUE;
}

// Gives `node` the time until the thread's clock read `cpu_ns`.
static void charge(SondeOutsideThread *self, gint64 time_ns, gint64 cpu_ns, guint32 node) {
  if (cpu_ns > get_charged_ns(self))
    sonde_measured_thread_add_weight(self->measured,
                                     &(SondeSampleMessage){.event = SONDE_EVENT_CPU,
                                                           .time_ns = time_ns,
                                                           .weight = cpu_ns - get_charged_ns(self),
                                                           .cpu_ns = cpu_ns},
                                     node);
}

static gboolean misses_kernel(const SondeOutsideThread *self) {
  return !sonde_outside_thread_needs_stops(self) && self->ring &&
         !sonde_stack_ring_sees_kernel(self->ring);
}

static void charge_unsampled(SondeOutsideThread *self, gint64 time_ns, gint64 cpu_ns) {
  if (misses_kernel(self))
    self->counts->kernel_ns += MAX(cpu_ns - get_charged_ns(self), 0);
  charge(self, time_ns, cpu_ns,
         misses_kernel(self)
             ? sonde_measured_thread_locate_row(self->measured, SONDE_KERNEL_ROW)
             : sonde_measured_thread_locate_mark(self->measured, SONDE_MARK_NO_CALL_PATH));
}

static guint32 locate(SondeOutsideThread *self, const SondeRegisters *registers, SondeMemory *stack,
                      bool *complete) {
  return registers->known
             ? sonde_measured_thread_locate(self->measured, registers, stack, complete)
             : sonde_measured_thread_locate_mark(self->measured, SONDE_MARK_NO_CALL_PATH);
}

// The ring's clock also runs while a hypervisor has the processor, so the scheduler's bounds it.
static void take_cpu_sample(SondeOutsideThread *self, const SondeRingSample *sample, guint32 node) {
  gint64 time_ns = (gint64)sample->time_ns, period_ns = get_period_ns(self);
  gint64 since_read_ns = time_ns - self->clocks_ns;
  self->ring_cpu_ns =
      CLAMP(self->ring_cpu_ns + (gint64)sample->count, self->clocks.run_ns + MIN(since_read_ns, 0),
            self->clocks.run_ns + MAX(since_read_ns, 0) + (gint64)sonde_tick_ns());
  if (self->is_held || time_ns < self->deep_until_ns)
    return;
  gboolean follows_gap = (gint64)sample->count > period_ns * 3 / 2;
  if (follows_gap && sample->follows_loss)
    charge(self, time_ns - period_ns, self->ring_cpu_ns - period_ns,
           sonde_measured_thread_locate_mark(self->measured, SONDE_MARK_LOST));
  else if (follows_gap && misses_kernel(self))
    charge_unsampled(self, time_ns - period_ns, self->ring_cpu_ns - period_ns);
  charge(self, time_ns, self->ring_cpu_ns, self->last_node = node);
}

static void drain_ring(SondeOutsideThread *self) {
  gint64 cut_ns = 0;
  for (SondeRingSample sample;
       self->ring && sonde_stack_ring_take(self->ring, self->image->recording->message, &sample);) {
    bool complete = false;
    guint32 node = locate(self, &sample.copy.registers, &sample.copy.stack, &complete);
    cut_ns = sample.copy.is_cut && !complete ? (gint64)sample.time_ns : cut_ns;
    if (sample.event == SONDE_EVENT_CPU)
      take_cpu_sample(self, &sample, node);
    else
      sonde_measured_thread_add_weight(self->measured,
                                       &(SondeSampleMessage){.event = sample.event,
                                                             .time_ns = sample.time_ns,
                                                             .weight = sample.count,
                                                             .cpu_ns = get_charged_ns(self)},
                                       node);
  }
  if (cut_ns && sonde_stopper_is_supported())
    self->deep_until_ns = cut_ns + DEEP_SPELL_NS;
}

// A thread that is about to block, or has woken and is queued for a processor, stops in the call
// in which it waits. That is not where its time went.
static void take_stop(gpointer data, const SondeStop *stop) {
  SondeOutsideThread *self = data;
  self->is_held = FALSE;
  gint64 n_dispatches = self->clocks.n_dispatches, blocked_ns = self->blocked_ns;
  sonde_wait_watch_note_stops(sonde_measured_thread_get_watch(self->measured),
                              stop ? stop->n_stops : 0);
  if (!stop || !read_clocks(self))
    return;
  self->blocked_ns = self->clocks_ns - self->clocks.run_ns - self->clocks.queued_ns;
  gboolean has_just_woken = stop->is_in_call && !stop->was_cut &&
                            self->clocks.n_dispatches != n_dispatches &&
                            self->blocked_ns - blocked_ns > get_period_ns(self) / 4;
  if (!stop->was_to_wait && !has_just_woken)
    charge(self, self->clocks_ns, self->clocks.run_ns,
           self->last_node = locate(self, &stop->registers, NULL, &(bool){false}));
  gint64 now_ns = get_now_ns();
  self->counts->overhead_ns += now_ns - self->clocks_ns;
  self->blocked_ns += now_ns - self->clocks_ns;
}

static gboolean is_running(SondeOutsideThread *self) {
  char text[16];
  return sonde_proc_file_read(&self->position_file, text, sizeof text) &&
         g_str_has_prefix(text, "running");
}

static gboolean has_worked(const SondeOutsideThread *self) {
  enum { A_LITTLE_NS = 500000 };
  return self->clocks.run_ns - self->first_cpu_ns >= A_LITTLE_NS;
}

// A ring is slow to make and takes locked memory, so a thread gets none until it has worked a
// little.
static void try_ring(SondeOutsideThread *self) {
  self->has_tried_ring = TRUE;
  self->ring = sonde_stack_ring_new(self->tid, &self->image->recording->events->settings,
                                    &self->counts->losses);
  self->ring_cpu_ns = self->clocks.run_ns;
}

gboolean sonde_outside_thread_needs_stops(const SondeOutsideThread *self) {
  return self->has_tried_ring && (!self->ring || self->clocks_ns < self->deep_until_ns);
}

SondeThreadNews sonde_outside_thread_poll(SondeOutsideThread *self, guint64 interval_ns) {
  gint64 run_ns = self->clocks.run_ns;
  if (!read_clocks(self))
    return SONDE_THREAD_HAS_ENDED;
  gboolean has_run = self->clocks.run_ns != run_ns;
  if (!self->has_tried_ring && has_worked(self))
    try_ring(self);
  drain_ring(self);
  gint64 step_ns = MAX(get_period_ns(self), (gint64)interval_ns);
  gint64 debt_ns = self->clocks.run_ns - get_charged_ns(self);
  if (!self->is_held && debt_ns > MAX_MISSED_SAMPLES * step_ns)
    charge_unsampled(self, self->clocks_ns, self->clocks.run_ns - step_ns);
  // The clock of a running thread lags by up to a tick.
  if (!self->is_held && sonde_outside_thread_needs_stops(self) &&
      debt_ns + (gint64)sonde_tick_ns() >= get_period_ns(self) && is_running(self))
    self->is_held = sonde_stopper_request(self->image->recording->stopper, self->image->pid,
                                          self->tid, take_stop, self);
  if (self->is_held)
    sonde_wait_watch_expect_stops(sonde_measured_thread_get_watch(self->measured));
  return has_run ? SONDE_THREAD_HAS_RUN : SONDE_THREAD_WAS_IDLE;
}

// The kernel tells the start only to a hundredth of a second.
static guint64 measure_least_age_ns(const SondeOutsideThread *self) {
  SondeTaskStat stat;
  if (!sonde_proc_read_stat(self->image->pid, self->tid, &stat))
    return 0;
  guint64 start_ns = (stat.start_ticks + 1) * (1000000000 / sysconf(_SC_CLK_TCK));
  return MAX(sonde_clock_ns(CLOCK_BOOTTIME), start_ns) - start_ns;
}

static void join_threads(SondeOutsideThread *self, GHashTable *threads, SondeThreadAge age) {
  gboolean is_main = self->tid == self->image->pid, is_new = age != SONDE_THREAD_IS_OLDER;
  SondeThreadMessage message = {
      .tid = self->tid,
      .root_mark = is_main ? SONDE_MARK_MAIN_THREAD : SONDE_MARK_OTHER_THREAD,
      .time_ns = self->clocks_ns - (is_new && !is_main ? self->clocks.run_ns : 0),
      .cpu_ns = is_new && is_main ? self->clocks.run_ns : 0,
      .follows_exec = is_new && is_main};
  if (age == SONDE_THREAD_IS_STRAY && !g_hash_table_contains(threads, GINT_TO_POINTER(self->tid)))
    message.time_ns = MIN(message.time_ns, self->clocks_ns - measure_least_age_ns(self));
  self->measured = g_hash_table_lookup(threads, GINT_TO_POINTER(self->tid));
  if (self->measured) {
    // Any thread may have called exec, and brought its own clock. Only what is new is start-up.
    gint64 new_ns = (gint64)(sonde_proc_read_cpu_ns(self->tid) - self->counts->polled_cpu_ns);
    if (self->counts->polled_cpu_ns)
      sonde_measured_thread_forget_past(self->measured, MAX(self->clocks.run_ns - new_ns, 0));
    sonde_measured_thread_restart(self->measured, &message);
  } else {
    self->measured = sonde_measured_thread_new(self->image, &message);
    g_hash_table_insert(threads, GINT_TO_POINTER(self->tid), self->measured);
  }
  if (!is_new)
    sonde_measured_thread_forget_past(self->measured, self->clocks.run_ns);
  self->first_cpu_ns = get_charged_ns(self);
}

SondeOutsideThread *sonde_outside_thread_new(SondeMeasuredImage *image, GHashTable *threads,
                                             pid_t tid, SondeThreadAge age,
                                             SondeOutsideCounts *counts) {
  g_autofree SondeOutsideThread *self = g_new(SondeOutsideThread, 1);
  *self = (SondeOutsideThread){.image = image,
                               .counts = counts,
                               .tid = tid,
                               .clocks_file = sonde_proc_file(image->pid, tid, "schedstat"),
                               .position_file = sonde_proc_file(image->pid, tid, "syscall")};
  if (!read_clocks(self)) {
    sonde_proc_file_close(&self->clocks_file);
    return NULL;
  }
  join_threads(self, threads, age);
  if (age == SONDE_THREAD_IS_NEW ? tid == image->pid || has_worked(self) : is_running(self))
    try_ring(self);
  return g_steal_pointer(&self);
}

guint64 sonde_outside_thread_free(SondeOutsideThread *self) {
  if (self->is_held)
    sonde_stopper_cancel(self->image->recording->stopper, self->tid);
  self->is_held = FALSE;
  drain_ring(self);
  gint64 debt_ns = self->clocks.run_ns - get_charged_ns(self);
  if (self->last_node && debt_ns < 3 * get_period_ns(self))
    charge(self, self->clocks_ns, self->clocks.run_ns, self->last_node);
  else if (debt_ns > 0)
    charge_unsampled(self, self->clocks_ns, self->clocks.run_ns);
  guint64 charged_ns = MAX(get_charged_ns(self) - self->first_cpu_ns, 0);
  g_clear_pointer(&self->ring, sonde_stack_ring_free);
  sonde_proc_file_close(&self->clocks_file);
  sonde_proc_file_close(&self->position_file);
  g_free(self);
  return charged_ns;
}
