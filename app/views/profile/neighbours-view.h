// The callers or the callees of the selected function, on all of its paths.
#pragma once

#include "run.h"
#include "views/subject.h"

#include <adwaita.h>

#define SONDE_TYPE_NEIGHBOURS_VIEW (sonde_neighbours_view_get_type())
G_DECLARE_FINAL_TYPE(SondeNeighboursView, sonde_neighbours_view, SONDE, NEIGHBOURS_VIEW, AdwBin)

// Signal: "function-chosen", with its scope's id.

void sonde_neighbours_view_show(SondeNeighboursView *view, SondeRun *run,
                                const SondeSubject *subject, SondeView direction);
void sonde_neighbours_view_export(SondeNeighboursView *view);
