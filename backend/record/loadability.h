// Signal-safe. Tells whether the preload can enter a program, before that program runs.
#pragma once

#include <limits.h>
#include <stdbool.h>

typedef enum {
  SONDE_LOADABLE, // Or unreadable, which may still run.
  SONDE_UNLOADABLE_STATIC,
  SONDE_UNLOADABLE_PRIVILEGED,
  SONDE_UNLOADABLE_FOREIGN,   // For another processor or C library.
  SONDE_UNLOADABLE_NO_ACCESS, // The process can no longer read the preload.
} SondeLoadability;

// For a script, the answer is that of its interpreter.
SondeLoadability sonde_loadability_check(const char *path);

// Of the two causes of SONDE_UNLOADABLE_FOREIGN, the one that keeps the unwinder out too.
bool sonde_loadability_is_for_other_processor(const char *path);

// Searches `folders` as execvp does. Returns `name` itself, `found`, or NULL.
const char *sonde_search_path(const char *name, const char *folders, char found[PATH_MAX]);
