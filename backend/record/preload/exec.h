// The wrappers of the exec family and of posix_spawn, which put Sonde's variables back for a child.
#pragma once

#include "../launch/loadability.h"

// Looks the wrapped functions up now, as a child of vfork or a signal handler must not.
void sonde_exec_set_up(void);

// Signal-safe. False where the loader would complain of the preload or give up, and then the
// program is named as unmeasured. The path may be NULL, unless it is to be searched for.
bool sonde_exec_should_enter(SondeExecution execution, bool search);
