// What each rank and thread did, and when, beside the call stack at the cursor and a region's
// totals.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_TIMELINE_PAGE (sonde_timeline_page_get_type())
G_DECLARE_FINAL_TYPE(SondeTimelinePage, sonde_timeline_page, SONDE, TIMELINE_PAGE, AdwBin)

// For a run without a trace it is a notice instead.
GtkWidget *sonde_timeline_page_new(SondeRun *run);
