// Gets the preload into a program.
#pragma once

#include "../format/channel.h"
#include "loadability.h"

#include <glib.h>

// Why it cannot enter one, as a translated clause.
const char *sonde_injection_describe_obstacle(SondeLoadability obstacle);

// The real path of the preload that has the wrappers for these settings, and in `loadable` one that
// LD_PRELOAD can hold.
char *sonde_injection_find_preload(const SondeSettings *settings, char **loadable, GError **error);

// Our environment with Sonde's two variables, and for a GPU with CUDA's.
GStrv sonde_injection_dup_environment(const char *loadable, const SondeSettings *settings);
