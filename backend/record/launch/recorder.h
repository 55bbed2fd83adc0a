// Runs a program, under the preload where that can enter it, and writes the measurements of it and
// of all its children. Like program.h, it takes over the process.
#pragma once

#include "../events/events.h"
#include "conclusion.h"
#include "program.h"
#include "run-folder.h"

typedef struct {
  char **arguments;
  const char *folder; // Or NULL.
  const SondeEvents *events;
  const SondeLaunch *launch;
  void (*warn)(const char *message); // Of trouble that the program is started in spite of.
} SondeRecordRequest;

typedef struct {
  char *folder; // NULL where there is none.
  SondeProgramEnd end;
  gboolean concludes; // The program, and every other rank of its job, has finished.
  gboolean has_measured;
  GPtrArray *files;  // The names of those that this process has written.
  SondeJobFiles job; // For the process that concludes a job.
  GError *trouble;   // Why the measuring stopped early or never began, while the program ran on.
} SondeRecordResult;

// A larger job is not analysed as it ends, which would keep all its nodes idle.
enum { SONDE_MOST_ANALYSED_RANKS = 1024, SONDE_MOST_ANALYSED_BYTES = 100000000 };

void sonde_record_result_clear(SondeRecordResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeRecordResult, sonde_record_result_clear)

// Fails only before the program has started.
gboolean sonde_record(const SondeRecordRequest *request, SondeRecordResult *result, GError **error);

// Whether to run the program in spite of something that this host lacks. A refusal would end a job
// whose other ranks have begun, so it takes a job on one host, of which none does.
gboolean sonde_record_must_go_on(const SondeRecordRequest *request);

// Tells the other ranks that this one has finished, and fills in `concludes` and `job`.
void sonde_record_finish(const SondeRecordRequest *request, SondeRecordResult *result);

// Sets `folder`, and says where an earlier attempt has gone.
gboolean sonde_record_claim_folder(const SondeRecordRequest *request,
                                   const SondeFolderRequest *folder, SondeRecordResult *result,
                                   GError **error);
