// One process in the supervisor: turns its messages and its waits into a measurement file.
#pragma once

#include "recording.h"

#include <sys/types.h>

typedef struct SondeMeasuredProcess SondeMeasuredProcess;

SondeMeasuredProcess *sonde_measured_process_new(SondeRecording *recording, pid_t pid,
                                                 GError **error);
void sonde_measured_process_free(SondeMeasuredProcess *process);

// Takes the channel of the program that the process now runs: its first, or one after exec.
// `rank` is -1 for none.
void sonde_measured_process_enter(SondeMeasuredProcess *process, SondeChannel *channel,
                                  guint32 capacity,

                                  gint64 rank);

void sonde_measured_process_drain(SondeMeasuredProcess *process);
void sonde_measured_process_look_for_waits(SondeMeasuredProcess *process, guint64 interval_ns);
gboolean sonde_measured_process_flush(SondeMeasuredProcess *process, GError **error);

// Takes what is left in the channel, and stops sampling in a process that still runs.
void sonde_measured_process_finish(SondeMeasuredProcess *process);

SondeMeasurementWriter *sonde_measured_process_get_writer(SondeMeasuredProcess *process);
