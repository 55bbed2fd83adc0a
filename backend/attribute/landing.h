// Puts a new database in a folder so that no reader ever sees part of one.
#pragma once

#include "job.h"

typedef struct SondeLanding SondeLanding;

// Waits until no other process is at work in `folder`, which exists, as far as its locks can tell.
SondeLanding *sonde_landing_new(const char *folder, const SondeJob *job, GError **error);
void sonde_landing_free(SondeLanding *landing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeLanding, sonde_landing_free)

// Makes an empty folder to build in. It goes when the landing does.
const char *sonde_landing_begin(SondeLanding *landing, GError **error);
gboolean sonde_landing_commit(SondeLanding *landing, GError **error);
