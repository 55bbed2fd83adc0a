// Finds counters by name, and tries them on this machine.
#pragma once

#include "counter-names.h"

// Takes perf's names, PAPI's presets and libpfm4's native events. Returns how many counters add
// up to the event, or 0.
guint sonde_counter_find(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], GError **error);

gboolean sonde_counter_try_sampling(const char *name, const SondeCounter *counter, GError **error);

// Turns the errno of perf_event_open into the cause and the remedy. Returns FALSE.
gboolean sonde_counter_explain_failure(const char *name, GError **error);

// Visits each counter that can be sampled. Returns NULL, or why the hardware's are missing.
char *sonde_counter_list(SondeCounterVisit *visit, gpointer data);
