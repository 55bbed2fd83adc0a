// Finds out which ticks can raise a CPU timer's signal on this kernel without disturbing a program.
#pragma once

#include "../format/channel.h"

// On an old kernel this takes a few ticks, and for that long the process's SIGPROF.
SondeTicks sonde_choose_ticks(void);
