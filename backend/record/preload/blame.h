// Signal-safe. Charges the code that a sample finds with the waiting of the threads that it holds
// up: at a lock that it holds, or at a barrier that it has not reached.
#pragma once

#include "thread.h"

// The sample's path is innermost first.
void sonde_blame_sample(const SondeThread *thread, uint64_t time_ns, uint64_t weight_ns,
                        const SondeFrame *frames, size_t count);
