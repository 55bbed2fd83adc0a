// Operations on a folder and all that is in it. None follows a symbolic link.
#pragma once

#include <glib.h>
#include <sys/stat.h>

static inline guint64 sonde_get_modified_ns(const struct stat *status) {
  return (guint64)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
}

// Whether `folder` has a file or a folder of this name.
gboolean sonde_folder_holds(const char *folder, const char *name);

// For folders that Sonde made itself. What cannot be removed stays.
void sonde_remove_tree(const char *folder);

// Renames each file of `from` to the same place in `to`, which keeps its other files.
gboolean sonde_merge_tree(const char *from, const char *to, GError **error);

// The real path of `name` in `folder`. NULL if it does not exist, or a link or ".." leads out.
char *sonde_dup_path_within(const char *folder, const char *name);

// A run has a command line, names, code and sources, any of which may be private.
enum { SONDE_RUN_MODE = 0700 };
