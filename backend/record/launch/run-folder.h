// The folder that a recording goes to. It is always new, except to the other ranks of its job.
//
// Only the creation and the renaming of an entry settle anything here, as those are atomic on every
// shared file system. Locks and listings are not.
#pragma once

#include "../format/measurement.h"
#include "launch.h"

// A file for each rank that has joined the folder, and a folder for each that has ended.
#define SONDE_STARTED_FOLDER SONDE_MEASUREMENTS_FOLDER "/started"
#define SONDE_FINISHED_FOLDER SONDE_MEASUREMENTS_FOLDER "/finished"

typedef struct {
  const char *wanted; // Or NULL, for a name after the program's.
  const char *program;
  const SondeLaunch *launch;
  gboolean is_for_ranks; // That a launcher is yet to start.
} SondeFolderRequest;

// Makes or joins the folder, and returns its path. Another run's is G_IO_ERROR_EXISTS. That of an
// earlier attempt of a requeued job is renamed, and one rank gets its new name in `earlier`.
char *sonde_run_folder_claim(const SondeFolderRequest *request, char **earlier, GError **error);

// Waits a moment for another rank on this host to join the folder.
gboolean sonde_run_folder_await(const SondeFolderRequest *request);

// For the rank that concludes the job. Removes what the ranks have met by.
void sonde_run_folder_tidy(const SondeLaunch *launch);

// Removes the folder if nothing was measured into it, and no rank has joined it.
void sonde_run_folder_abandon(const char *folder);
