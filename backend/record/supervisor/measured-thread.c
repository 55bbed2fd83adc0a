#include "measured-thread.h"

#include "kernel-time.h"

struct SondeMeasuredThread {
  SondeMeasuredImage *image;
  guint32 index; // In the measurement.
  guint32 root_mark;
  pid_t tid;
  guint64 start_ns;
  guint64 surroundings_address, signal_stack_address;
  gboolean was_at_work; // When it was last located.
  GArray *path;         // The nodes of its last sample, outermost first.
  guint32 last_cpu_node;
  guint64 cpu_ns;       // Its clock at its last sample.
  guint64 unwritten_ns; // Weights are stored in microseconds. This is the remainder.
  SondeWaitWatch *watch;
  SondeKernelTime *kernel; // NULL where ticks in the kernel take samples too.
};

static guint32 add_mark(const SondeMeasuredThread *self, guint32 parent, guint mark) {
  return sonde_measurement_writer_add_node(self->image->writer, parent, 0, mark);
}

static void add_cpu_time(SondeMeasuredThread *self, guint64 time_ns, guint64 weight_ns,
                         guint32 node) {
  SondeMeasurementWriter *writer = self->image->writer;
  self->image->cpu_ns += weight_ns;
  self->unwritten_ns += weight_ns;
  sonde_measurement_writer_add_sample(writer, self->index, SONDE_METRIC_CPU, time_ns,
                                      self->unwritten_ns / 1000, node);
  self->unwritten_ns %= 1000;
  for (guint64 left = self->image->recording->events->clock_metrics; left; left &= left - 1)
    sonde_measurement_writer_add_sample(writer, self->index, __builtin_ctzll(left), time_ns,
                                        weight_ns, node);
  self->last_cpu_node = node;
}

static void emit_kernel_time(gpointer data, guint64 time_ns, guint64 weight_ns, guint32 node) {
  SondeMeasuredThread *self = data;
  guint32 in_user_code = self->last_cpu_node;
  self->image->kernel_row_ns += node ? 0 : weight_ns;
  add_cpu_time(self, time_ns, weight_ns,
               node ? node : sonde_measured_thread_locate_row(self, SONDE_KERNEL_ROW));
  self->last_cpu_node = in_user_code;
}

// The process's first thread may have ended.
static SondeRemoteTarget *get_remote(const SondeMeasuredThread *self) {
  SondeRemoteTarget *remote = sonde_measured_image_get_remote(self->image);
  if (self->image->channel)
    sonde_remote_target_use_thread(remote, self->tid);
  return remote;
}

void sonde_measured_thread_add_sample(SondeMeasuredThread *self, const SondeSampleMessage *message,
                                      const SondeFrame *frames, gsize n_frames) {
  const SondeEvents *events = self->image->recording->events;
  if (message->n_kept > self->path->len || message->n_kept + n_frames == 0 ||
      message->event > events->settings.n_counters)
    return;
  guint32 node = message->n_kept ? g_array_index(self->path, guint32, message->n_kept - 1) : 0;
  g_array_set_size(self->path, message->n_kept + n_frames);
  // Deep recursion that begins anew at many places has thousands of new nodes in each sample.
  enum { MANY_NODES = 1 << 19, FRAMES_AT_EACH_END = 32 };
  gboolean is_shortened = n_frames > 4ul * FRAMES_AT_EACH_END &&
                          sonde_measurement_writer_count_nodes(self->image->writer) > MANY_NODES;
  self->image->n_shortened += is_shortened;
  for (gsize i = 0; i < n_frames; i++) {
    if (!is_shortened || i < FRAMES_AT_EACH_END || n_frames - i <= FRAMES_AT_EACH_END)
      node = sonde_measured_image_add_frame(self->image, node, frames[n_frames - 1 - i]);
    else if (i == FRAMES_AT_EACH_END)
      node = add_mark(self, node, SONDE_MARK_LEFT_OUT);
    g_array_index(self->path, guint32, message->n_kept + i) = node;
  }
  sonde_measured_thread_add_weight(self, message, node);
}

void sonde_measured_thread_add_weight(SondeMeasuredThread *self, const SondeSampleMessage *message,
                                      guint32 node) {
  const SondeEvents *events = self->image->recording->events;
  if (self->watch)
    sonde_wait_watch_note_running(self->watch, message->time_ns, message->cpu_ns);
  self->cpu_ns = message->cpu_ns;
  if (!self->surroundings_address && self->image->channel && self->image->channel->paused)
    return;
  if (self->kernel)
    sonde_kernel_time_report(
        self->kernel, message->time_ns - (message->event == SONDE_EVENT_CPU ? message->weight : 0),
        message->kernel_ns);
  else if (message->kernel_ns)
    emit_kernel_time(self, message->time_ns, message->kernel_ns, 0);
  if (!message->weight)
    return;
  if (message->event == SONDE_EVENT_CPU)
    add_cpu_time(self, message->time_ns, message->weight, node);
  else
    sonde_measurement_writer_add_sample(
        self->image->writer, self->index,
        events->counter_metrics[message->event - SONDE_EVENT_FIRST_COUNTER], message->time_ns,
        message->weight, node);
}

// Dated in the past, it takes no room in the trace.
void sonde_measured_thread_add_unseen(SondeMeasuredThread *self, guint64 weight_ns) {
  add_cpu_time(self, self->start_ns, weight_ns,
               add_mark(self, add_mark(self, 0, SONDE_MARK_OTHER_THREAD), SONDE_MARK_NO_CALL_PATH));
}

guint64 sonde_measured_thread_get_cpu_ns(const SondeMeasuredThread *self) {
  return self->cpu_ns;
}

void sonde_measured_thread_forget_past(SondeMeasuredThread *self, guint64 cpu_ns) {
  self->cpu_ns = cpu_ns;
  if (self->watch)
    sonde_wait_watch_look(self->watch, 0, TRUE);
}

guint32 sonde_measured_thread_locate_mark(const SondeMeasuredThread *self, guint mark) {
  return add_mark(self, add_mark(self, 0, self->root_mark), mark);
}

guint32 sonde_measured_thread_locate_row(const SondeMeasuredThread *self, const char *row) {
  SondeMeasurementWriter *writer = self->image->writer;
  guint32 module =
      sonde_recording_add_module(self->image->recording, writer,
                                 &(SondeMappedModule){.kind = SONDE_MODULE_REGION, .path = row});
  return sonde_measurement_writer_add_node(writer, add_mark(self, 0, self->root_mark), module, 0);
}

static guint32 locate_nowhere(gpointer data) {
  return sonde_measured_thread_locate_mark(data, SONDE_MARK_NO_CALL_PATH);
}

// A thread without the preload has none.
gboolean sonde_measured_thread_read_surroundings(const SondeMeasuredThread *self,
                                                 SondeSurroundings *surroundings) {
  *surroundings = (SondeSurroundings){0};
  return !self->surroundings_address ||
         sonde_remote_target_read(get_remote(self), self->surroundings_address, surroundings,
                                  sizeof *surroundings);
}

guint32 sonde_measured_thread_locate(SondeMeasuredThread *self, const SondeRegisters *registers,
                                     SondeMemory *stack, bool *complete) {
  SondeMeasuredImage *image = self->image;
  SondeSurroundings around;
  *complete = false;
  if (!sonde_measured_thread_read_surroundings(self, &around))
    return locate_nowhere(self);
  guint64 serial = 0;
  if (around.role.state)
    sonde_remote_target_read(image->remote, around.role.serial_address, &serial, sizeof serial);
  self->was_at_work = around.role.state == SONDE_MARK_OPENMP_WORK || around.held_locks[0];
  SondeFrame *frames = image->recording->frames;
  gsize count = sonde_remote_target_unwind(get_remote(self), *registers, stack, frames, complete);

  guint32 node = 0;
  for (gsize i = sonde_surroundings_list(&around, serial == around.role.serial,
                                         *complete ? self->root_mark : SONDE_MARK_PARTIAL,
                                         frames + count);
       i-- > 0;)
    node = sonde_measured_image_add_frame(image, node, frames[count + i]);
  while (count--)
    node = sonde_measured_image_add_remote_frame(image, node, frames[count]);
  return node;
}

// A wait for a fast disk is over before its stack has been unwound, but not before it is copied.
static guint32 locate(gpointer data, guint64 pc, guint64 sp) {
  SondeMeasuredThread *self = data;
  SondeMemory *stack = sonde_remote_target_copy_stack(get_remote(self), sp);
  guint64 copied = stack->start;
  if (!sonde_wait_watch_has_stood_still(self->watch))
    return 0;
  SondeRegisters registers = sonde_registers_of_blocked(pc, sp);
  guint32 node = sonde_measured_thread_locate(self, &registers, stack, &(bool){false});
  return stack->start == copied || sonde_wait_watch_has_stood_still(self->watch) ? node : 0;
}

gboolean sonde_measured_thread_is_blocked_at_work(const SondeMeasuredThread *self) {
  return self->was_at_work && self->watch && sonde_wait_watch_get_node(self->watch);
}

void sonde_measured_thread_blame_if_blocked(const SondeMeasuredThread *self, guint64 from_ns,
                                            guint64 to_ns, const SondeVictims *victims) {
  guint32 node = self->watch ? sonde_wait_watch_get_node(self->watch) : 0;
  for (SondeWaitPlace place = SONDE_AT_LOCK; node && place <= SONDE_AT_BARRIER; place++) {
    SondeTally tally = {
        from_ns, to_ns, {.ns = sonde_victims_weigh(victims, place, to_ns - from_ns)},
        node,    place, SONDE_TALLY_BLAME};
    if (tally.amounts.ns)
      sonde_measurement_writer_add_tally(self->image->writer, self->index, &tally);
  }
}

static void emit_wait(gpointer data, guint64 time_ns, guint64 weight_ns, guint32 node) {
  const SondeMeasuredThread *self = data;
  sonde_measurement_writer_add_sample(self->image->writer, self->index, SONDE_METRIC_WAIT, time_ns,
                                      weight_ns / 1000, node);
}

static guint32 locate_in_kernel(gpointer data, SondeStackCopy *copy) {
  SondeMeasuredThread *self = data;
  if (!self->image->channel || self->image->channel->paused || !copy->registers.known)
    return 0;
  return copy->stack.start - self->signal_stack_address < SONDE_SIGNAL_STACK_BYTES
             ? sonde_measured_thread_locate_mark(self, SONDE_MARK_MEASURING)
             : sonde_measured_thread_locate(self, &copy->registers, &copy->stack, &(bool){false});
}

static void watch_kernel_time(SondeMeasuredThread *self, pid_t tid) {
  static const SondeKernelSink sink = {locate_in_kernel, emit_kernel_time};
  SondeRecording *recording = self->image->recording;
  const SondeSettings *settings = &recording->events->settings;
  if (self->surroundings_address && settings->has_perf_clock && settings->ticks != SONDE_TICKS_ALL)
    self->kernel = sonde_kernel_time_new(tid, MAX(settings->cpu_period_ns, SONDE_USUAL_PERIOD_NS),
                                         recording->kernel_sample, &sink, self);
}

gboolean sonde_measured_thread_catch_up(SondeMeasuredThread *self) {
  return self->kernel && sonde_kernel_time_catch_up(self->kernel);
}

void sonde_measured_thread_restart(SondeMeasuredThread *self, const SondeThreadMessage *message) {
  static const SondeWaitSink sink = {locate, locate_nowhere, emit_wait};
  self->root_mark = message->root_mark == SONDE_MARK_MAIN_THREAD ? SONDE_MARK_MAIN_THREAD
                                                                 : SONDE_MARK_OTHER_THREAD;
  self->surroundings_address = message->surroundings_address;
  self->signal_stack_address = message->signal_stack_address;
  sonde_measured_image_add_thread(self->image, message->serial, self->index);
  g_array_set_size(self->path, 0);
  if (message->follows_exec && message->cpu_ns > self->cpu_ns && !message->is_paused)
    add_cpu_time(self, message->time_ns, message->cpu_ns - self->cpu_ns,
                 sonde_measured_thread_locate_mark(self, SONDE_MARK_START_UP));
  self->cpu_ns = message->cpu_ns;
  self->last_cpu_node = 0;
  sonde_measured_thread_stop_watching(self, message->time_ns);
  self->watch = sonde_wait_watch_new(self->image->pid, (pid_t)message->tid, message->time_ns,
                                     message->cpu_ns, &sink, self);
  watch_kernel_time(self, (pid_t)message->tid);
}

SondeMeasuredThread *sonde_measured_thread_new(SondeMeasuredImage *image,
                                               const SondeThreadMessage *message) {
  SondeMeasuredThread *self = g_new0(SondeMeasuredThread, 1);
  self->image = image;
  self->tid = (pid_t)message->tid;
  self->start_ns = message->time_ns - message->cpu_ns;
  self->index = sonde_measurement_writer_add_thread(image->writer, message->tid, self->start_ns);
  self->path = g_array_new(FALSE, FALSE, sizeof(guint32));
  sonde_measured_thread_restart(self, message);
  return self;
}

SondeWaitWatch *sonde_measured_thread_get_watch(SondeMeasuredThread *self) {
  return self->watch;
}

void sonde_measured_thread_stop_watching(SondeMeasuredThread *self, guint64 time_ns) {
  if (self->watch)
    sonde_wait_watch_end(g_steal_pointer(&self->watch), time_ns);
  g_clear_pointer(&self->kernel, sonde_kernel_time_free);
}

void sonde_measured_thread_end(SondeMeasuredThread *self, const SondeThreadMessage *message) {
  sonde_measured_thread_stop_watching(self, message->time_ns);
  if (message->cpu_ns)
    add_cpu_time(self, message->time_ns, message->cpu_ns,
                 self->last_cpu_node ? self->last_cpu_node : locate_nowhere(self));
  sonde_measurement_writer_end_thread(self->image->writer, self->index, message->time_ns);
}

void sonde_measured_thread_free(SondeMeasuredThread *self) {
  sonde_measured_thread_stop_watching(self, 0);
  g_array_unref(self->path);
  g_free(self);
}
