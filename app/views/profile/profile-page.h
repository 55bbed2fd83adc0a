// The three trees and the flame graph of a run, beside the code, the plot and the neighbours of the
// selected row.
#pragma once

#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_PROFILE_PAGE (sonde_profile_page_get_type())
G_DECLARE_FINAL_TYPE(SondeProfilePage, sonde_profile_page, SONDE, PROFILE_PAGE, AdwBin)

GtkWidget *sonde_profile_page_new(SondeRun *run);

typedef struct {
  guint32 context;
  gboolean to_source; // The focus goes to the code.
  gboolean to_call;   // That is the line which calls the context's function.
} SondeJump;

// Selects a context's row in the top-down tree.
void sonde_profile_page_jump(SondeProfilePage *page, SondeJump jump);
