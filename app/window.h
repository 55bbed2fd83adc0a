// The main window. It shows one page at a time, and holds at most one run and one recording.
#pragma once

#include <adwaita.h>

#define SONDE_TYPE_WINDOW (sonde_window_get_type())
G_DECLARE_FINAL_TYPE(SondeWindow, sonde_window, SONDE, WINDOW, AdwApplicationWindow)

SondeWindow *sonde_window_new(GtkApplication *application);

// Opens a run, by its folder or a file in it, on one of its pages, or with NULL on the profile.
void sonde_window_open(SondeWindow *window, const char *folder, const char *page);
