// A popover that gives colours to the functions whose names match patterns.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_COLOUR_EDITOR (sonde_colour_editor_get_type())
G_DECLARE_FINAL_TYPE(SondeColourEditor, sonde_colour_editor, SONDE, COLOUR_EDITOR, GtkPopover)

GtkWidget *sonde_colour_editor_new(SondeRun *run);
