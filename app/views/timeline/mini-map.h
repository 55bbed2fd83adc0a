// The whole timeline in small, with a frame around what is in sight. Dragging moves the frame.
#pragma once

#include "timeline.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_MINI_MAP (sonde_mini_map_get_type())
G_DECLARE_FINAL_TYPE(SondeMiniMap, sonde_mini_map, SONDE, MINI_MAP, GtkDrawingArea)

void sonde_mini_map_show(SondeMiniMap *map, SondeTimeline *timeline);
