#include "wait-watch.h"

#include "../format/channel.h"
#include "proc-files.h"

struct SondeWaitWatch {
  const SondeWaitSink *sink;
  gpointer data;
  pid_t pid, tid;
  SondeProcFile clocks_file, position_file;
  gboolean has_looked, expects_stops;
  gint64 start_ns, interval_ns;

  gint64 time_ns;                     // Of the last look.
  SondeTaskClocks clocks, new_clocks; // Of that, and of the one under way.
  // Time blocked that no node has got. While the thread runs or is queued the kernel's clocks lag,
  // so it may be off until the thread is next seen blocked.
  gint64 debt_ns, earlier_debt_ns;
  // What the clocks have left unexplained since it last blocked: a little lag, which later looks
  // cancel, and any amount of time that a hypervisor took.
  gint64 unblocked_ns;
  gint64 n_blockings;
  guint32 node;     // Where it was blocked at the last look, or 0.
  gint64 unsent_ns; // What that node has got.
};

// As proc(5) has them. They can be read where ptrace access is denied.
static gboolean is_in_state(const SondeWaitWatch *self, const char *states) {
  SondeTaskStat stat;
  return sonde_proc_read_stat(self->pid, self->tid, &stat) && strchr(states, stat.state);
}

gboolean sonde_wait_watch_has_stood_still(SondeWaitWatch *self) {
  SondeTaskClocks clocks;
  return sonde_proc_read_clocks(&self->clocks_file, &clocks) &&
         !memcmp(&clocks, &self->new_clocks, sizeof clocks);
}

// The position is "running", or a system call with its arguments and then the two registers.
static guint32 find_node(SondeWaitWatch *self) {
  char text[256];
  if (!sonde_proc_file_read(&self->position_file, text, sizeof text))
    return is_in_state(self, "SDTt") && sonde_wait_watch_has_stood_still(self)
               ? self->sink->locate_nowhere(self->data)
               : 0;
  char *pc = strrchr(text, ' '), *sp = pc ? memrchr(text, ' ', pc - text) : NULL;
  if (!sp || !g_ascii_strtoull(pc, NULL, 16) || (self->expects_stops && !is_in_state(self, "SD")))
    return 0;
  return self->sink->locate(self->data, g_ascii_strtoull(pc, NULL, 16),
                            g_ascii_strtoull(sp, NULL, 16));
}

static void send_unsent(SondeWaitWatch *self, gint64 time_ns) {
  if (self->unsent_ns >= 1000)
    self->sink->emit(self->data, time_ns, self->unsent_ns, self->node);
  self->unsent_ns = 0;
}

// The wait went on for `tail_ns` after the last look, or had ended that long before it.
static void end_wait(SondeWaitWatch *self, gint64 tail_ns) {
  tail_ns = MAX(tail_ns, -self->unsent_ns);
  self->unsent_ns += tail_ns;
  self->debt_ns -= tail_ns;
  send_unsent(self, self->time_ns + tail_ns);
  self->node = 0;
}

// Nor is it known when this was. Dated in the past, it takes no room in the trace.
static void send_to_nowhere(SondeWaitWatch *self, gint64 weight_ns) {
  self->sink->emit(self->data, self->start_ns, weight_ns, self->sink->locate_nowhere(self->data));
  self->debt_ns -= weight_ns;
}

// One look stands for the short waits that the looks before it missed, but only within reason.
static void begin_wait(SondeWaitWatch *self, guint32 node, gint64 since_look_ns) {
  enum { MAX_MISSED_LOOKS = 16 };
  gint64 most_ns = since_look_ns + MAX_MISSED_LOOKS * self->interval_ns;
  if (self->debt_ns > most_ns)
    send_to_nowhere(self, self->debt_ns - most_ns);
  self->node = node;
  self->unsent_ns = MAX(self->debt_ns, 0);
  self->debt_ns -= self->unsent_ns;
}

// A thread also leaves its processor when it is preempted.
static gboolean has_blocked_again(SondeWaitWatch *self) {
  static const char label[] = "\nvoluntary_ctxt_switches:";
  char text[8192];
  g_auto(SondeProcFile) status = sonde_proc_file(self->pid, self->tid, "status");
  const char *line = sonde_proc_file_read(&status, text, sizeof text) ? strstr(text, label) : NULL;
  if (!line)
    return TRUE;
  gint64 before = self->n_blockings, count = g_ascii_strtoll(line + strlen(label), NULL, 10);
  self->n_blockings = MAX(before, count - self->expects_stops);
  return self->n_blockings != before;
}

// The thread's time in the queue before the watch began is not known. It is all there is until the
// thread's second turn, and at least so much that the time since then adds up.
static gint64 guess_earlier_queueing(const SondeWaitWatch *self, const SondeTaskClocks *clocks,
                                     gint64 now_ns) {
  gint64 off_processor_ns = now_ns - self->time_ns - (clocks->run_ns - self->clocks.run_ns);
  return clocks->n_dispatches == 1 ? clocks->queued_ns
                                   : MAX(clocks->queued_ns - off_processor_ns, 0);
}

static void account(SondeWaitWatch *self, const SondeTaskClocks *clocks, gint64 now_ns) {
  gint64 passed_ns = now_ns - self->time_ns;
  gint64 blocked_ns = passed_ns - (clocks->run_ns - self->clocks.run_ns) -
                      (clocks->queued_ns - self->clocks.queued_ns);
  gboolean dispatched = clocks->n_dispatches != self->clocks.n_dispatches;
  if (self->node && !dispatched) {
    self->unsent_ns += passed_ns;
    return;
  }
  self->new_clocks = *clocks;
  enum { READING_ERROR_NS = 20000 };
  gboolean may_have_blocked = self->node || ABS(blocked_ns) > READING_ERROR_NS;
  guint32 node = may_have_blocked ? find_node(self) : 0;
  if (!node && !self->node && !(may_have_blocked && dispatched && has_blocked_again(self))) {
    self->unblocked_ns += blocked_ns;
    return;
  }
  self->debt_ns += blocked_ns + MIN(self->unblocked_ns, self->interval_ns);
  self->unblocked_ns = 0;
  if (self->node)
    end_wait(self, MIN(self->debt_ns, passed_ns) / (node && self->debt_ns > 0 ? 2 : 1));
  if (node)
    begin_wait(self, node, passed_ns);
}

gboolean sonde_wait_watch_look(SondeWaitWatch *self, guint64 interval_ns, gboolean paused) {
  SondeTaskClocks clocks;
  if (!sonde_proc_read_clocks(&self->clocks_file, &clocks))
    return FALSE;
  gboolean has_had_turn = clocks.n_dispatches != self->clocks.n_dispatches;
  gint64 now_ns = (gint64)sonde_clock_ns(CLOCK_MONOTONIC);
  self->interval_ns = (gint64)interval_ns;
  self->earlier_debt_ns = self->debt_ns;
  if (!self->has_looked)
    self->clocks.queued_ns = guess_earlier_queueing(self, &clocks, now_ns);
  if (!paused)
    account(self, &clocks, now_ns);
  else if (self->node)
    end_wait(self, 0);
  self->time_ns = now_ns;
  self->clocks = clocks;
  self->has_looked = TRUE;
  return self->node && has_had_turn;
}

void sonde_wait_watch_note_running(SondeWaitWatch *self, guint64 time_ns, guint64 cpu_ns) {
  if (self->node && (gint64)time_ns > self->time_ns)
    end_wait(self,
             MAX((gint64)time_ns - self->time_ns - ((gint64)cpu_ns - self->clocks.run_ns), 0));
}

void sonde_wait_watch_expect_stops(SondeWaitWatch *self) {
  self->expects_stops = TRUE;
}

void sonde_wait_watch_note_stops(SondeWaitWatch *self, guint n_stops) {
  self->expects_stops = FALSE;
  self->n_blockings += n_stops;
}

guint32 sonde_wait_watch_get_node(const SondeWaitWatch *self) {
  return self->node;
}

void sonde_wait_watch_flush(SondeWaitWatch *self) {
  send_unsent(self, self->time_ns);
}

SondeWaitWatch *sonde_wait_watch_new(pid_t pid, pid_t tid, guint64 time_ns, guint64 cpu_ns,
                                     const SondeWaitSink *sink, gpointer data) {
  SondeWaitWatch *self = g_new(SondeWaitWatch, 1);
  *self = (SondeWaitWatch){.sink = sink,
                           .data = data,
                           .pid = pid,
                           .tid = tid,
                           .clocks_file = sonde_proc_file(pid, tid, "schedstat"),
                           .position_file = sonde_proc_file(pid, tid, "syscall"),
                           .start_ns = (gint64)time_ns,
                           .time_ns = (gint64)time_ns,
                           .clocks.run_ns = (gint64)cpu_ns};
  return self;
}

void sonde_wait_watch_end(SondeWaitWatch *self, guint64 time_ns) {
  if (self->node) {
    // A look that meets a thread shorter than the interval stands for those that none has met.
    gint64 life_ns = (gint64)time_ns - self->start_ns;
    if (life_ns < self->interval_ns && self->tid != self->pid)
      self->unsent_ns += self->interval_ns - life_ns;
    end_wait(self, MAX((gint64)time_ns - self->time_ns, 0));
  }
  gint64 unseen_ns = MIN(self->debt_ns + MIN(self->unblocked_ns, 0), self->earlier_debt_ns);
  if (self->has_looked && unseen_ns > 2 * self->interval_ns)
    send_to_nowhere(self, unseen_ns);
  sonde_proc_file_close(&self->clocks_file);
  sonde_proc_file_close(&self->position_file);
  g_free(self);
}
