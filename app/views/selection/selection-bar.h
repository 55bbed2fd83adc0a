// The bar above every page: the activity strip, and the selection and the filters as removable
// chips.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_SELECTION_BAR (sonde_selection_bar_get_type())
G_DECLARE_FINAL_TYPE(SondeSelectionBar, sonde_selection_bar, SONDE, SELECTION_BAR, GtkBox)

// Signal: "picked", when its popover has closed.

void sonde_selection_bar_show(SondeSelectionBar *bar, SondeRun *run);
