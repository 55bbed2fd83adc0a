// The page that a run or a study opens on. It follows the selection.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_OVERVIEW_PAGE (sonde_overview_page_get_type())
G_DECLARE_FINAL_TYPE(SondeOverviewPage, sonde_overview_page, SONDE, OVERVIEW_PAGE, AdwBin)

GtkWidget *sonde_overview_page_new(SondeRun *run);
