// What the window remembers between starts, in the user's configuration folder. Each call reads
// the file afresh, as several windows may be separate processes.
#pragma once

#include <glib.h>

// "" for a field of the record page that was never filled in.
char *sonde_settings_dup_field(const char *name);
void sonde_settings_set_field(const char *name, const char *value);

// 0 for one that was never set.
int sonde_settings_get_number(const char *name);
void sonde_settings_set_number(const char *name, int value);

// The folders of the runs opened last, the latest first.
GStrv sonde_settings_dup_recent(void);

// Moves a folder to the top of that list, or with `is_usable` FALSE out of it.
void sonde_settings_note_recent(const char *folder, gboolean is_usable);
