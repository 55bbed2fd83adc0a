// A hybrid processor has a unit of counters for each type of core, and an event counts on one only.
#pragma once

#include "../format/channel.h"

#include <glib.h>

// Replaces each counter that every type knows by one for each type. Returns the new count, or 0.
guint sonde_core_types_spread(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], guint count,
                              GError **error);

// Whether counters that have been spread leave a type out, as a native event of one type does.
gboolean sonde_core_types_are_missed(const SondeCounter *parts, guint count);
