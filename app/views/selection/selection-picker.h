// A popover that selects ranks, threads and time: by typing, by activity, or from a list.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_SELECTION_PICKER (sonde_selection_picker_get_type())
G_DECLARE_FINAL_TYPE(SondeSelectionPicker, sonde_selection_picker, SONDE, SELECTION_PICKER,
                     GtkPopover)

GtkWidget *sonde_selection_picker_new(SondeRun *run);
