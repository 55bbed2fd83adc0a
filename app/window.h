// The main window. It shows one page at a time, and holds at most one run and one recording.
#pragma once

#include "opening.h"

#include <adwaita.h>

#define SONDE_TYPE_WINDOW (sonde_window_get_type())
G_DECLARE_FINAL_TYPE(SondeWindow, sonde_window, SONDE, WINDOW, AdwApplicationWindow)

SondeWindow *sonde_window_new(GtkApplication *application);

// Takes the opening, and then shows its run on one of its pages, or with NULL on the overview.
void sonde_window_open(SondeWindow *window, SondeOpening *opening, const char *page);
