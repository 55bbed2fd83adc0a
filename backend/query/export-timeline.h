// Writes every sample of a scene's viewport for other programs, with equal neighbours joined.
// The caller checks the stream for errors. `job` may be NULL.
#pragma once

#include "records.h"
#include "scene.h"

// A record for each stay in what the lens shows. Times are seconds from the start of the run.
void sonde_export_timeline(const SondeScene *scene, SondeRecordFormat format, const SondeJob *job,
                           FILE *stream);

// The Trace Event format, which Perfetto reads, with call stacks down to `deepest`.
void sonde_export_trace_events(const SondeScene *scene, guint deepest, const SondeJob *job,
                               FILE *stream);
