// One thread of a measured process.
#pragma once

#include "measured-image.h"
#include "wait-watch.h"

typedef struct SondeMeasuredThread SondeMeasuredThread;

SondeMeasuredThread *sonde_measured_thread_new(SondeMeasuredImage *image,
                                               const SondeThreadMessage *message);
void sonde_measured_thread_free(SondeMeasuredThread *thread);

// The thread has called exec, and begins again in a new program.
void sonde_measured_thread_restart(SondeMeasuredThread *thread, const SondeThreadMessage *message);
void sonde_measured_thread_end(SondeMeasuredThread *thread, const SondeThreadMessage *message);

void sonde_measured_thread_add_sample(SondeMeasuredThread *thread,
                                      const SondeSampleMessage *message, const SondeFrame *frames,
                                      gsize n_frames);

// The same for a path that is in the measurement already. `n_kept` is not used.
void sonde_measured_thread_add_weight(SondeMeasuredThread *thread,
                                      const SondeSampleMessage *message, guint32 node);

// CPU time of other threads, of which neither the moments nor the call paths are known.
void sonde_measured_thread_add_unseen(SondeMeasuredThread *thread, guint64 weight_ns);

// Its clock at its last sample.
guint64 sonde_measured_thread_get_cpu_ns(const SondeMeasuredThread *thread);

// Neither its CPU time up to `cpu_ns` nor its waits so far are to be counted.
void sonde_measured_thread_forget_past(SondeMeasuredThread *thread, guint64 cpu_ns);

// Unwinds from outside, as sonde_remote_target_unwind does, and returns the path's node.
guint32 sonde_measured_thread_locate(SondeMeasuredThread *thread, const SondeRegisters *registers,
                                     SondeMemory *stack, bool *complete);

// The node of a mark, or of a named row, just below the thread's entry.
guint32 sonde_measured_thread_locate_mark(const SondeMeasuredThread *thread, guint mark);
guint32 sonde_measured_thread_locate_row(const SondeMeasuredThread *thread, const char *row);

// NULL between `stop_watching` and `restart`.
// Call after each drain of the channel.
gboolean sonde_measured_thread_catch_up(SondeMeasuredThread *thread);

SondeWaitWatch *sonde_measured_thread_get_watch(SondeMeasuredThread *thread);
void sonde_measured_thread_stop_watching(SondeMeasuredThread *thread, guint64 time_ns);

gboolean sonde_measured_thread_read_surroundings(const SondeMeasuredThread *thread,
                                                 SondeSurroundings *surroundings);

// Whether the last look found it blocked in the midst of OpenMP work, or with an OpenMP lock.
gboolean sonde_measured_thread_is_blocked_at_work(const SondeMeasuredThread *thread);
void sonde_measured_thread_blame_if_blocked(const SondeMeasuredThread *thread, guint64 from_ns,
                                            guint64 to_ns, const SondeVictims *victims);
