// What users keep with a run, or for all runs: a key file with a group for each thing, such as
// [Formula CPI]. A run that Sonde may not write to has its file in the user's data folder.
// Wherever a database is asked for, NULL means all runs.
#pragma once

#include "database/database.h"

// Empty if nothing has been saved. A damaged file is an error, so that nobody writes over it.
GKeyFile *sonde_saved_load(const SondeDatabase *database, GError **error);
gboolean sonde_saved_store(const SondeDatabase *database, GKeyFile *file, GError **error);
gboolean sonde_saved_remove(const SondeDatabase *database, const char *kind, const char *name,
                            GError **error);

// The groups of one kind, in order.
GStrv sonde_saved_list(GKeyFile *file, const char *kind);
void sonde_saved_clear(GKeyFile *file, const char *kind);
char *sonde_saved_dup_group(const char *kind, const char *name);
char *sonde_saved_dup_name(const char *group);

// "" for a key that is missing.
char *sonde_saved_dup_text(GKeyFile *file, const char *group, const char *key);

// The index of the key's value among `names`, or else 0.
guint sonde_saved_get_choice(GKeyFile *file, const char *group, const char *key,
                             const char *const *names, guint count);
