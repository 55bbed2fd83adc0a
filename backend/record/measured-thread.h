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

// NULL between `stop_watching` and `restart`.
SondeWaitWatch *sonde_measured_thread_get_watch(SondeMeasuredThread *thread);
void sonde_measured_thread_stop_watching(SondeMeasuredThread *thread, guint64 time_ns);

gboolean sonde_measured_thread_read_surroundings(const SondeMeasuredThread *thread,
                                                 SondeSurroundings *surroundings);

// Whether the last look found it blocked in the midst of OpenMP work, or with an OpenMP lock.
gboolean sonde_measured_thread_is_blocked_at_work(const SondeMeasuredThread *thread);
void sonde_measured_thread_blame_if_blocked(const SondeMeasuredThread *thread, guint64 from_ns,
                                            guint64 to_ns, const SondeVictims *victims);
