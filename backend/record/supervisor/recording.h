// What all processes of one recording share.
#pragma once

#include "../events/events.h"
#include "../format/measurement-writer.h"
#include "../outside/stopper.h"

typedef struct {
  const SondeEvents *events;
  char *measurements; // The folder.
  char *preload;
  SondeStopper *stopper;
  gboolean is_attached; // To a process that Sonde has not started.
  ZSTD_CCtx *compressor;
  GHashTable *facts; // Key to value, for every measurement file.
  char *vdso_copy;   // NULL until one is needed.
  SondeFrame frames[SONDE_MAX_FRAMES + SONDE_MAX_SURROUNDING_FRAMES]; // Scratch.
  guint64 *message;                                    // Scratch, as large as a ring.
  guint64 kernel_sample[(64 << 10) / sizeof(guint64)]; // Scratch, for while a message is in use.
} SondeRecording;

typedef struct {
  SondeModuleKind kind;
  const char *path; // As the process knows it.
  pid_t pid;
  guint64 address; // Of its header there.
  const guint8 *build_id;
  gsize build_id_bytes;
} SondeMappedModule;

// Completes the description of a module that a process has loaded, and adds it to `writer`.
guint32 sonde_recording_add_module(SondeRecording *recording, SondeMeasurementWriter *writer,
                                   const SondeMappedModule *mapped);
