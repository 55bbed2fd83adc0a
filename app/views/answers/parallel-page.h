// How the ranks and threads of the selection work together: balance, waits, messages and files.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_PARALLEL_PAGE (sonde_parallel_page_get_type())
G_DECLARE_FINAL_TYPE(SondeParallelPage, sonde_parallel_page, SONDE, PARALLEL_PAGE, AdwBin)

// For a run without a trace, a page that says so.
GtkWidget *sonde_parallel_page_new(SondeRun *run);
