// A popover that lists the filters, and adds new ones.
#pragma once

#include "run.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_FILTER_EDITOR (sonde_filter_editor_get_type())
G_DECLARE_FINAL_TYPE(SondeFilterEditor, sonde_filter_editor, SONDE, FILTER_EDITOR, GtkPopover)

GtkWidget *sonde_filter_editor_new(SondeRun *run);

// Copies the pattern. An equal filter that is there already is switched on instead.
void sonde_add_filter(SondeRun *run, SondeFilter filter);
