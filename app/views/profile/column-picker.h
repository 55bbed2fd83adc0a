// A popover that chooses and orders the trees' columns.
#pragma once

#include "column-choice.h"
#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_COLUMN_PICKER (sonde_column_picker_get_type())
G_DECLARE_FINAL_TYPE(SondeColumnPicker, sonde_column_picker, SONDE, COLUMN_PICKER, GtkPopover)

GtkWidget *sonde_column_picker_new(SondeRun *run, SondeColumnChoice *choice);
