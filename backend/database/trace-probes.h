// Asks a trace what a thread did at evenly spread moments, such as one in each pixel. The moments
// lie on a grid whose step is a power of two, so an index can hold the very same answers.
#pragma once

#include "database.h"

// A context, doubled, plus one if the thread was waiting there. 0 is a gap.
typedef guint32 SondeCell;

static inline guint32 sonde_cell_get_context(SondeCell cell) {
  return cell >> 1;
}

static inline gboolean sonde_cell_is_waiting(SondeCell cell) {
  return (gboolean)(cell & 1);
}

// For each metric of a sample, whether its thread was waiting.
typedef struct {
  guint8 by_metric[256];
} SondeWaits;

SondeWaits sonde_find_waits(const SondeDatabase *database);

typedef struct {
  guint count;
  guint shift;     // A moment is `tick << shift` nanoseconds after the run's start.
  guint64 *ticks;  // They never fall.
  guint32 *firsts; // By a tick less the first: the first probe at or after it.
} SondeProbes;

// Parts the range, from the run's start, into `count` pieces and puts a probe into each.
SondeProbes *sonde_probes_new(double from_ns, double to_ns, guint count);
void sonde_probes_free(SondeProbes *probes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeProbes, sonde_probes_free)

// Fills a cell for each probe from the samples themselves. `start_ns` is that of the run.
void sonde_probe_samples(const SondeTraceLine *line, const SondeWaits *waits, guint64 start_ns,
                         const SondeProbes *probes, SondeCell *cells);
