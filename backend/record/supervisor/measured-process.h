// One process in the supervisor: turns its messages and its waits into a measurement file.
#pragma once

#include "../outside/outside-process.h"
#include "recording.h"

#include <sys/types.h>

typedef struct SondeMeasuredProcess SondeMeasuredProcess;

SondeMeasuredProcess *sonde_measured_process_new(SondeRecording *recording, pid_t pid);
void sonde_measured_process_free(SondeMeasuredProcess *process);

// Takes the channel of the program that the process now runs: its first, or one after exec.
// With `rank` -1, the channel may give one.
void sonde_measured_process_enter(SondeMeasuredProcess *process, SondeChannel *channel,
                                  guint32 capacity, gint64 rank);

// The process now runs a program without the preload. It is measured from outside, as is each
// program that follows. With `rank` -1, its environment may give one.
void sonde_measured_process_enter_from_outside(SondeMeasuredProcess *process, SondeThreadAge age,
                                               gint64 rank);
gboolean sonde_measured_process_is_outside(const SondeMeasuredProcess *process);

// Samples from outside, and adds to `poll` the processes that are to be measured that way. Returns
// whether there is reason to call again soon.
gboolean sonde_measured_process_poll(SondeMeasuredProcess *process, SondeOutsidePoll *poll);

// Call just after a drain. Looks for what the preload has not entered, and appends a pid_t for each
// child that has had its time to send a channel. Without `children`, only for another program.
void sonde_measured_process_search(SondeMeasuredProcess *process, GArray *children);

// Whether a poll has found that it has ended, though its parent may not have collected it.
gboolean sonde_measured_process_has_ended(const SondeMeasuredProcess *process);

void sonde_measured_process_drain(SondeMeasuredProcess *process);
// Returns whether it has found a new one.
gboolean sonde_measured_process_look_for_waits(SondeMeasuredProcess *process, guint64 interval_ns);

// Returns FALSE while there is something that could not be written.
gboolean sonde_measured_process_flush(SondeMeasuredProcess *process);

// Takes what is left in the channel, and stops sampling in a process that still runs.
void sonde_measured_process_finish(SondeMeasuredProcess *process);

SondeMeasurementWriter *sonde_measured_process_get_writer(SondeMeasuredProcess *process);
