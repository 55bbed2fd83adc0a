// Opens a run on another thread, analysing it first if it needs that.
#pragma once

#include "run.h"

// `progress` is called in the main loop, until the work ends or is cancelled.
typedef void SondeOpeningProgress(gpointer source, const char *stage, double fraction);
void sonde_opening_start(gpointer source, const char *folder, GCancellable *cancellable,
                         SondeOpeningProgress *progress, GAsyncReadyCallback callback);
SondeRun *sonde_opening_finish(GAsyncResult *result, GError **error);
