// What a program with the preload starts without it: threads that the C library or a raw clone has
// made, children that have no channel, and a next program. They are measured from outside.
#pragma once

#include "outside-process.h"

typedef struct SondeStrays SondeStrays;

// `threads` is the process's table of SondeMeasuredThread by tid, which gets the stray ones too.
SondeStrays *sonde_strays_new(SondeMeasuredImage *image, GHashTable *threads,
                              SondeOutsideCounts *counts);
void sonde_strays_free(SondeStrays *strays);

// Call before the table learns that the preload has entered or left a thread.
void sonde_strays_note_thread(SondeStrays *strays, pid_t tid, gboolean has_ended);

// Call just after a drain of the channel. What two searches in a row have seen has had its time to
// announce itself. Appends such children to `children`, and returns FALSE once that holds for
// another program in this process. Without `children`, it looks for that alone.
gboolean sonde_strays_search(SondeStrays *strays, GArray *children);

// Samples the threads. Returns whether any has run.
gboolean sonde_strays_poll(SondeStrays *strays, SondeOutsidePoll *poll);
