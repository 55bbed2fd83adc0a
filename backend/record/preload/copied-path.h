// Signal-safe. Unwinds a copy of the thread's stack that the kernel has made since its last sample.
#pragma once

#include "../events/perf-event.h"
#include "sample.h"

// No frame of the thread keeps a copy's code loaded. So while any thread is between these two,
// dlclose waits. The first fails while a library is being closed.
bool sonde_copied_paths_begin(void);
void sonde_copied_paths_end(void);

// Around the program's dlclose. These are not signal-safe.
void sonde_copied_paths_hold(void);
void sonde_copied_paths_release(void);

void sonde_copied_paths_restart_in_child(void);

// Fills `frames`, innermost first, and returns their count. Where the copy is too short, the rest
// comes from the stack as it is now, if the copy's outermost frame is still on that.
size_t sonde_copied_path_unwind(const SondeInterruption *interruption, SondeStackCopy *copy,
                                SondeFrame *frames, bool *complete);
