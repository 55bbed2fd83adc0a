// Signal-safe, and fit for a child of vfork. Has a loader of glibc's say whether it could load the
// preload into a program, without running any of either.
#pragma once

#include <stdbool.h>

// What execve is to get.
typedef struct {
  const char *path;
  char *const *arguments, *const *environment;
} SondeExecution;

// The caller gets no SIGCHLD, and no child to wait for. True where the trial cannot be made.
bool sonde_loader_trial_succeeds(const SondeExecution *execution, const char *preload);
