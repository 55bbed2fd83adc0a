#include "tracks.h"

#include "tally-scan.h"

#include <glib/gi18n.h>
#include <math.h>

static void add_levels(SondeListing *tracks, double *levels) {
  for (guint i = 0; i < tracks->rows->len; i++) {
    sonde_listing_get(tracks, i)->cells[SONDE_TRACK_HEAP].number += levels[i];
    levels[i] = 0;
  }
}

SondeListing *sonde_list_tracks(const SondeDatabase *database, const SondeRegion *region,
                                guint n_steps) {
  static const SondeListingColumn columns[] = {{"from", N_("From"), SONDE_MOMENT_UNIT},
                                               {"to", N_("To"), SONDE_MOMENT_UNIT},
                                               {"bytes read", N_("Read"), "B"},
                                               {"bytes written", N_("Written"), "B"},
                                               {"heap", N_("Heap"), "B"},
                                               {0}};
  SondeListing *tracks = sonde_listing_new(columns);
  double from_ns = (double)region->from_ns,
         step_ns = (double)sonde_region_get_length_ns(region, database) / n_steps;
  if (step_ns == 0)
    return tracks;
  for (guint i = 0; i < n_steps; i++)
    *sonde_listing_reach(tracks, i) =
        (SondeListingRow){{{(from_ns + i * step_ns) / 1e9}, {(from_ns + (i + 1) * step_ns) / 1e9}}};
  // A process's first thread has its heap.
  g_autofree double *levels = g_new0(double, n_steps);
  guint32 process = G_MAXUINT32;
  for (SondeTallyScan scan = {database, region, SONDE_KINDS(READ, WRITE) | SONDE_KINDS(HEAP, HEAP)};
       sonde_tally_scan_next(&scan);) {
    if (scan.tally.kind == SONDE_TALLY_HEAP && scan.profile != process) {
      add_levels(tracks, levels);
      process = scan.profile;
    }
    double first = ((double)scan.tally.from_ns - from_ns) / step_ns,
           end = fmax(((double)scan.tally.to_ns - from_ns) / step_ns, first + 1e-6);
    double bytes = (double)scan.tally.amounts.bytes;
    for (guint i = (guint)CLAMP(first, 0, n_steps - 1); i < fmin(fmax(end, 1), n_steps); i++)
      if (scan.tally.kind == SONDE_TALLY_HEAP)
        levels[i] = fmax(levels[i], bytes);
      else
        sonde_listing_get(tracks, i)
            ->cells[scan.tally.kind == SONDE_TALLY_READ ? SONDE_TRACK_READ : SONDE_TRACK_WRITTEN]
            .number += bytes * fmax(fmin(end, i + 1) - fmax(first, i), 0) / (end - first);
  }
  add_levels(tracks, levels);
  return tracks;
}

gboolean sonde_has_track(const SondeDatabase *database, guint column) {
  static const char *const names[] = {[SONDE_TRACK_READ] = "Bytes read",
                                      [SONDE_TRACK_WRITTEN] = "Bytes written",
                                      [SONDE_TRACK_HEAP] = "Bytes allocated"};
  guint count;
  const SondeMetric *metrics = sonde_database_get_metrics(database, &count);
  for (guint i = 0; sonde_database_get_facts(database) && i < count; i++)
    if (metrics[i].total > 0 && g_str_has_prefix(metrics[i].name, names[column]))
      return TRUE;
  return FALSE;
}
