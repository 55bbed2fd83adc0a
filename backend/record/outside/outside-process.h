// One program that runs without the preload, until it ends or calls exec. Finds its threads and
// children in /proc, and has each thread sampled.
#pragma once

#include "outside-thread.h"

typedef struct SondeOutsideProcess SondeOutsideProcess;

// `threads` is the process's table of SondeMeasuredThread by tid, which this keeps up to date.
// `age` is that of the threads that there are now. NULL while the process has no program: in the
// midst of exec, or once it has ended.
SondeOutsideProcess *sonde_outside_process_new(SondeMeasuredImage *image, GHashTable *threads,
                                               SondeThreadAge age, SondeOutsideCounts *counts);
void sonde_outside_process_free(SondeOutsideProcess *process);

typedef struct {
  guint64 interval_ns;  // The time between two polls.
  GArray *children;     // Gets a pid_t for each child of a thread that has run.
  GArray *programs;     // The same for processes that have begun a program without the preload.
  gboolean needs_stops; // Is set if some thread is sampled by stops.
  gboolean is_loading;  // Is set if some process is in the midst of exec.
} SondeOutsidePoll;

// Returns FALSE once the program is gone.
gboolean sonde_outside_process_poll(SondeOutsideProcess *process, SondeOutsidePoll *poll);
