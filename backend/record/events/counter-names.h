// Translates the names of counters with PAPI and libpfm4. Those take long to load, so this is a
// module of its own, which is opened only when a name needs it.
#pragma once

#include "../format/channel.h"

#include <glib.h>

typedef void SondeCounterVisit(const char *name, const char *description, const char *family,
                               gpointer data);

typedef struct {
  // Returns how many counters add up to the event, or 0.
  guint (*find)(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], GError **error);
  // Visits the names that this processor is said to have, whether they work or not.
  void (*list)(SondeCounterVisit *visit, gpointer data);
} SondeCounterNames;

extern const SondeCounterNames sonde_counter_names;
