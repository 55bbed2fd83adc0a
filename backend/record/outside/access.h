// Whether a process can be measured from outside. A refusal names the cause and the remedy.
#pragma once

#include "../events/events.h"

#include <sys/types.h>

// Of what the user has asked for, the first that only the preload can do, or NULL.
const char *sonde_access_find_inside_option(const SondeSettings *settings);

gboolean sonde_access_check_process(pid_t pid, const SondeSettings *settings, GError **error);

// For a static executable that this process is about to start.
gboolean sonde_access_check_child(const char *path, const SondeSettings *settings, GError **error);
