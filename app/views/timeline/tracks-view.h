// I/O and the heap of the rows in sight, under the timeline and on its axis.
#pragma once

#include "timeline.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_TRACKS_VIEW (sonde_tracks_view_get_type())
G_DECLARE_FINAL_TYPE(SondeTracksView, sonde_tracks_view, SONDE, TRACKS_VIEW, GtkDrawingArea)

// It hides itself if the run has no tracks.
void sonde_tracks_view_show(SondeTracksView *view, SondeTimeline *timeline);
