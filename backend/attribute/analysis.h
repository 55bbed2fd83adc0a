// Turns a run's measurements into its database. The measurements are only ever read, and the
// database appears whole or not at all. Several processes may do this to one folder at once.
#pragma once

#include "database/database.h"
#include "job.h"
#include "team.h"

// Both lists end with NULL, and may be NULL.
typedef struct {
  const char *const *source_folders; // One that ends in "/+" is searched with all below it.
  const char *const *moves;          // OLD=NEW, for the start of a source file's path.
  SondeTeam *team;                   // Whose other members are in sonde_assist_analysis.
  gboolean is_just_recorded;         // By the caller, so its source paths are the user's own.
  const GPtrArray *known_files; // Names of measurements that a listing may not show yet, or NULL.
} SondeAnalysisOptions;

// The folder of the run that `path` is, or is a part of. Otherwise `path` itself.
char *sonde_find_run_folder(const char *path);

// Opens any database, by its folder or by a file in it. A run of Sonde's is analysed first if it
// has measurements that its database lacks; where its folder is read-only, into the user's cache.
// That is also where a legacy database is imported to. `options` may be NULL.
SondeDatabase *sonde_open_run(const char *path, const SondeAnalysisOptions *options,
                              const SondeJob *job, GError **error);

// Analyses a run anew. Refuses to replace a database that knows more than a new one would.
SondeDatabase *sonde_analyze_run(const char *folder, const SondeAnalysisOptions *options,
                                 const SondeJob *job, GError **error);

// Makes the new folder `output` from copies of the measurements of one or more runs.
SondeDatabase *sonde_join_runs(const char *const *folders, const char *output,
                               const SondeAnalysisOptions *options, const SondeJob *job,
                               GError **error);
