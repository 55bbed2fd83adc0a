// What `sonde record` does and says once the program has ended.
#pragma once

#include "record/launch/recorder.h"

// `said` has the notes that the user has been told already, or NULL. Nothing that goes wrong here
// may change the program's exit status.
void sonde_conclude_recording(const SondeRecordResult *result, gboolean should_analyze,
                              const GPtrArray *said);
