// I/O and the heap over time.
#pragma once

#include "listing.h"
#include "trace.h"

// The heap is the sum, over the processes, of the most that each held in the step.
enum { SONDE_TRACK_FROM, SONDE_TRACK_TO, SONDE_TRACK_READ, SONDE_TRACK_WRITTEN, SONDE_TRACK_HEAP };

// A row for each of `n_steps` equal parts of the region's time, as far as the run goes.
SondeListing *sonde_list_tracks(const SondeDatabase *database, const SondeRegion *region,
                                guint n_steps);

// Whether the run has what a column shows.
gboolean sonde_has_track(const SondeDatabase *database, guint column);
