// The folder that a recording goes to. It is always new, except to the other ranks of its job.
#pragma once

#include "launch.h"

// Makes or joins the folder, and returns its path. Without `wanted`, names it after the program.
char *sonde_run_folder_claim(const char *wanted, const char *program, const SondeLaunch *launch,
                             GError **error);

// Says that this rank has written all it will. Returns whether all `n_ranks` have.
gboolean sonde_run_folder_finish(const char *folder, const SondeLaunch *launch, gint64 n_ranks);

// Removes the folder if nothing was measured into it.
void sonde_run_folder_abandon(const char *folder);
