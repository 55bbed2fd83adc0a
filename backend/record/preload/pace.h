// Signal-safe. Measures how fast the thread's processor is just now, so that a comparison can tell
// a slower program from a lower clock rate or a core that another thread shares.
#pragma once

#include "../format/channel.h"

// Call with each sample. `last_ns` is the thread's own, and keeps the readings rare.
void sonde_pace_read(SondeChannel *channel, uint64_t now_ns, uint64_t *last_ns);
