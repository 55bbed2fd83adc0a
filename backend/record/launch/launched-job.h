// Records a job whose launcher is the command: `sonde record srun ./app`. The launcher itself runs
// unmeasured, and starts each rank under a `sonde record` of its own.
#pragma once

#include "recorder.h"

// The hidden option by which those learn the job's identity.
#define SONDE_JOB_OPTION "part-of"

// `programs` is from sonde_launcher_find_programs, and `options` are those for each rank. Fails
// only before the launcher has started.
gboolean sonde_record_launched_job(const SondeRecordRequest *request, const GArray *programs,
                                   char **options, SondeRecordResult *result, GError **error);
