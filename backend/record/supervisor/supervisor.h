// The processes of one recording, and the round of work that keeps their measurements going.
#pragma once

#include "../launch/recorder.h"

typedef struct SondeSupervisor SondeSupervisor;

// Writes into the run's `folder`. `rank` is -1 outside a job. Keeps `has_measured`, `files` and
// `trouble` of `result` up to date.
SondeSupervisor *sonde_supervisor_new(const SondeEvents *events, const char *folder, gint64 rank,
                                      SondeRecordResult *result);

// `patience_ns` is that of sonde_stopper_free.
void sonde_supervisor_free(SondeSupervisor *supervisor, guint64 patience_ns);

typedef struct {
  const char *program, *command;
  char **environment;
  gint64 n_ranks;      // Or -1.
  const char *note;    // Or NULL.
  const char *preload; // Its real path, or NULL.
} SondeSubject;

// Call before the first process is added.
void sonde_supervisor_describe(SondeSupervisor *supervisor, const SondeSubject *subject);

// A process with the preload has sent its channel, which this takes over.
void sonde_supervisor_add_channel(SondeSupervisor *supervisor, pid_t pid, SondeChannel *channel,
                                  guint32 capacity);

// These measure a process and its children from outside: one that has just been started, and one
// whose past does not count.
void sonde_supervisor_adopt(SondeSupervisor *supervisor, pid_t pid);
void sonde_supervisor_attach(SondeSupervisor *supervisor, pid_t pid);

// FALSE once the process has ended, or its file cannot be written.
gboolean sonde_supervisor_is_measuring(const SondeSupervisor *supervisor, pid_t pid);

// Does what is due. Call it again after the nanoseconds that it returns, or at SIGCHLD.
guint64 sonde_supervisor_work(SondeSupervisor *supervisor);

// Completes all files. That of the process `first` gets the facts of the whole run. `end` may be
// NULL.
void sonde_supervisor_finish(SondeSupervisor *supervisor, pid_t first, const SondeProgramEnd *end);
