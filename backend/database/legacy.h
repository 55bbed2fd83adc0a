// Imports a database of HPCToolkit's from before its release 2022.10: experiment.xml, versions 2.0
// to 2.2, with its per-thread costs and its traces.
#pragma once

#include "job.h"

#define SONDE_LEGACY_FILE "experiment.xml"

// Changes whenever the same input would import differently.
#define SONDE_LEGACY_IMPORT_VERSION "2"

// Reads `folder`, and builds a v4 database in the empty folder `output`. If a side file is
// damaged, what is whole is imported, and `damage` gets a note that names the first.
gboolean sonde_import_legacy(const char *folder, const char *output, char **damage,
                             const SondeJob *job, GError **error);
