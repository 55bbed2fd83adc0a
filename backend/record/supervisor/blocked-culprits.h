// A thread that is blocked takes no samples, but may still hold others up: it has a lock that they
// want, or has not reached their barrier. This charges it with their waiting, as blame.h in the
// preload does for one that runs.
#pragma once

#include "measured-thread.h"

// `threads` has the SondeMeasuredThread of one process, which have just been looked at.
void sonde_charge_blocked_culprits(SondeMeasuredImage *image, GHashTable *threads, guint64 from_ns,
                                   guint64 to_ns);
