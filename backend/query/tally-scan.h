// Goes through the tallies of some kinds that reach into a region.
#pragma once

#include "trace.h"

typedef struct {
  const SondeDatabase *database;
  const SondeRegion *region;
  guint32 kinds; // A bit for each.

  guint place;
  guint64 next;
  // The current one, and the share of it that lies in the region.
  guint32 profile;
  SondeTally tally;
  double share;
} SondeTallyScan;

#define SONDE_KINDS(first, last) ((2u << SONDE_TALLY_##last) - (1u << SONDE_TALLY_##first))

static inline gboolean sonde_tally_scan_next(SondeTallyScan *scan) {
  for (; scan->place < scan->region->profiles->len; scan->place++, scan->next = 0) {
    scan->profile = g_array_index(scan->region->profiles, guint32, scan->place);
    for (guint64 count = sonde_database_count_tallies(scan->database, scan->profile);
         scan->next < count;) {
      scan->tally = sonde_database_get_tally(scan->database, scan->profile, scan->next++);
      if (scan->tally.kind < SONDE_N_TALLY_KINDS && scan->kinds >> scan->tally.kind & 1 &&
          (scan->share =
               sonde_tally_get_share(&scan->tally, scan->region->from_ns, scan->region->to_ns)) > 0)
        return TRUE;
    }
  }
  return FALSE;
}

static inline double sonde_tally_scan_take(const SondeTallyScan *scan, guint64 amount) {
  return scan->share * (double)amount;
}

static inline gint64 sonde_tally_scan_get_rank(const SondeTallyScan *scan) {
  return MAX(sonde_database_get_profiles(scan->database, NULL)[scan->profile].rank, 0);
}
