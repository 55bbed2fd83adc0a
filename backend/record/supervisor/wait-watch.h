// The `wait` event for one thread, measured from outside with no signal. The scheduler's clocks
// say how long the thread has been blocked, and looking at it now and then says where.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  // Return a node of the measurement. `locate` gets the registers of the blocked thread, and
  // gives 0 if that has moved on too soon.
  guint32 (*locate)(gpointer data, guint64 pc, guint64 sp);
  guint32 (*locate_nowhere)(gpointer data);
  void (*emit)(gpointer data, guint64 time_ns, guint64 weight_ns, guint32 node);
} SondeWaitSink;

typedef struct SondeWaitWatch SondeWaitWatch;

// At `time_ns` the thread's CPU clock read `cpu_ns`.
SondeWaitWatch *sonde_wait_watch_new(pid_t pid, pid_t tid, guint64 time_ns, guint64 cpu_ns,
                                     const SondeWaitSink *sink, gpointer data);

// The thread has ended, or is no longer watched, at `time_ns`. Emits what is left, and frees.
void sonde_wait_watch_end(SondeWaitWatch *watch, guint64 time_ns);

// `interval_ns` is the usual time between two looks. While `paused`, waiting is not counted.
// Returns whether it has found a new wait.
gboolean sonde_wait_watch_look(SondeWaitWatch *watch, guint64 interval_ns, gboolean paused);

// During a look: whether the thread has not run since it began.
gboolean sonde_wait_watch_has_stood_still(SondeWaitWatch *watch);

// The thread was seen running. A wait before that is emitted now, to keep the order of time.
void sonde_wait_watch_note_running(SondeWaitWatch *watch, guint64 time_ns, guint64 cpu_ns);

// Between these two, Sonde has stopped the thread `n_stops` times. Those are no waits of its own.
void sonde_wait_watch_expect_stops(SondeWaitWatch *watch);
void sonde_wait_watch_note_stops(SondeWaitWatch *watch, guint n_stops);

// Where the last look found the thread blocked, or 0.
guint32 sonde_wait_watch_get_node(const SondeWaitWatch *watch);

// Emits a wait that still goes on, as far as it has come.
void sonde_wait_watch_flush(SondeWaitWatch *watch);
