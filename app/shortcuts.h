// Every keyboard shortcut, in one table that both installs them and lists them for the user.
#pragma once

#include <adwaita.h>

typedef enum {
  SONDE_KEYS_APPLICATION,
  SONDE_KEYS_RUN,
  SONDE_KEYS_SELECTION,
  SONDE_KEYS_OVERVIEW,
  SONDE_KEYS_PROFILE,
  SONDE_KEYS_TABLE,
  SONDE_KEYS_FLAME,
  SONDE_KEYS_TIMELINE,
  SONDE_KEYS_ROWS,
  SONDE_KEYS_PARALLEL,
  SONDE_N_KEY_GROUPS
} SondeKeyGroup;

// A shortcut works while its widget is in sight. A local one needs the focus in it too.
typedef struct {
  const char *trigger; // As gtk_shortcut_trigger_parse_string reads it. NULL ends a list.
  const char *action;  // Like "page.name", or "page.name::target".
  const char *label;   // Untranslated. Without one, it shares that of the last.
  gboolean is_local;
} SondeShortcut;

typedef struct {
  const char *title; // Untranslated.
  const SondeShortcut *shortcuts;
  gboolean is_local; // All of them are.
} SondeKeyGroupInfo;
extern const SondeKeyGroupInfo sonde_key_groups[SONDE_N_KEY_GROUPS];

void sonde_add_shortcuts(gpointer widget, SondeKeyGroup group);
void sonde_add_application_shortcuts(GtkApplication *application);
