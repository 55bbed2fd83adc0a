// Runs a program, under the preload unless it is static, and writes the measurements
// of it and of all its children. Like program.h, it takes over the process.
#pragma once

#include "events.h"
#include "program.h"

typedef struct {
  char *folder;
  SondeProgramEnd end;
  gint64 rank;          // -1 outside a job.
  gboolean is_complete; // Every rank of the job has finished.
  gboolean has_measured;
  GError *trouble; // Why the measuring stopped early or never began, while the program ran on.
} SondeRecordResult;

void sonde_record_result_clear(SondeRecordResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeRecordResult, sonde_record_result_clear)

// Fails only before the program has started. `folder` and `note`, a sentence to keep with the
// run, may be NULL.
gboolean sonde_record(char **arguments, const char *folder, const SondeEvents *events,
                      const char *note, SondeRecordResult *result, GError **error);
