// What kind of work the selected threads did over the whole run. Dragging selects a range of time.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_ACTIVITY_STRIP (sonde_activity_strip_get_type())
G_DECLARE_FINAL_TYPE(SondeActivityStrip, sonde_activity_strip, SONDE, ACTIVITY_STRIP,
                     GtkDrawingArea)

// The run has a trace.
void sonde_activity_strip_show(SondeActivityStrip *strip, SondeRun *run);
