// Shared by the window and its actions.
#pragma once

#include "recording/record-page.h"
#include "run-page.h"
#include "start-page.h"
#include "window.h"

struct _SondeWindow {
  AdwApplicationWindow parent_instance;
  GtkStack *titles, *pages;
  AdwWindowTitle *plain_title;
  AdwViewSwitcher *switcher;
  GtkWidget *navigation, *record_button, *again_button, *compare_button, *loading_page;
  GMenu *recent_menu;

  GtkProgressBar *progress;
  SondeStartPage *start_page;
  SondeRecordPage *record_page;
  AdwStatusPage *error_page;
  AdwBin *run_holder;

  char *folder;           // Of the run that is open, or being opened.
  const char *first_page; // Interned.
  SondeOpening *opening;  // NULL unless one is being opened.
  gboolean closes_after_recording;
  gboolean shows_result; // The run comes from the record page.
};

// Gives up any run that is being opened.
void sonde_window_show_page(SondeWindow *self, gpointer page);

// Takes an opening that the record page has started.
void sonde_window_open_result(SondeWindow *self, SondeOpening *opening);

// In a new window, if this one is taken by a run.
void sonde_window_open_beside(SondeWindow *self, const char *path);

void sonde_window_add_actions(SondeWindow *self);
void sonde_window_update_actions(SondeWindow *self);
