// The part of a run that a query looks at: some ranks and threads, and a range of time.
#pragma once

#include "database/database.h"
#include "set.h"

// All zero selects everything. A thread must pass each part that is there.
typedef struct {
  SondeSet *ranks, *threads;
  GBytes *hidden; // A byte for each profile, which is 1 where the user has picked it out.
  gboolean has_time;
  guint64 from_ns, to_ns; // From the start of the run.
} SondeSelection;

SondeSelection sonde_selection_copy(const SondeSelection *selection);
void sonde_selection_clear(SondeSelection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeSelection, sonde_selection_clear)

gboolean sonde_selection_equal(const SondeSelection *a, const SondeSelection *b);

// Reads FROM:TO. Each is in seconds or has a unit, and may be left out.
gboolean sonde_selection_parse_time(SondeSelection *selection, const char *text, GError **error);

// The guint32 indexes of its profiles, by rank and thread. A process without a rank counts as rank
// 0.
GArray *sonde_selection_list_profiles(const SondeSelection *selection,
                                      const SondeDatabase *database);

// As above, but one that takes in no thread is an error.
GArray *sonde_selection_require_profiles(const SondeSelection *selection,
                                         const SondeDatabase *database, GError **error);
