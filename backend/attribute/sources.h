// Copies the source files that a profile names into its database.
#pragma once

#include "analysis.h"
#include "database/builder.h"

typedef struct {
  const char *path;
  const char *binary; // One that was built from it.
} SondeBuiltSource;

// `files` is by the builder's file id. A copy that `earlier`, a database's folder, already holds
// is from nearer the time of the run, and is preferred. Unless `is_own`, the paths are trusted only
// to choose among such copies, the system's files, and those in the places that `options` name.
gboolean sonde_copy_sources(SondeBuilder *builder, const GArray *files, const char *const *earlier,
                            const SondeAnalysisOptions *options, gboolean is_own, GError **error);
