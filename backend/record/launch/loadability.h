// Signal-safe. Tells whether the preload can enter a program, before that program runs.
#pragma once

#include "loader-trial.h"

#include <limits.h>
#include <stdbool.h>

// The measurement format stores these numbers.
typedef enum {
  SONDE_LOADABLE, // Or unreadable, which may still run.
  SONDE_UNLOADABLE_STATIC,
  SONDE_UNLOADABLE_PRIVILEGED,
  SONDE_UNLOADABLE_FOREIGN,   // For another processor or C library.
  SONDE_UNLOADABLE_NO_ACCESS, // The process can no longer read the preload.
  SONDE_UNLOADABLE_OLD_LIBC,  // Its loader has tried, and failed.
  SONDE_UNLOADABLE_NO_CLOCK,  // No signal is harmless on this kernel.
  SONDE_UNLOADABLE_SPAWNED,   // MPI's launcher starts it.
} SondeLoadability;

// Notes that the loader of this process can load the preload, which spares it any trial.
void sonde_loadability_trust_own_loader(void);

// For a script, both answers are those of its interpreter.
SondeLoadability sonde_loadability_check(const SondeExecution *execution, const char *preload);
bool sonde_loadability_is_static(const char *path);

// Of the two causes of SONDE_UNLOADABLE_FOREIGN, the one that keeps the unwinder out too.
bool sonde_loadability_is_for_other_processor(const char *path);

// Searches `folders` as execvp does. Returns `name` itself, `found`, or NULL.
const char *sonde_search_path(const char *name, const char *folders, char found[PATH_MAX]);
