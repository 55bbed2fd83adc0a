// One `sonde record` that the window has started, with its launcher if it has one.
#pragma once

#include "record-request.h"

#define SONDE_TYPE_RECORDING (sonde_recording_get_type())
G_DECLARE_FINAL_TYPE(SondeRecording, sonde_recording, SONDE, RECORDING, GObject)

// Signals: "output" with new text, which may be empty, several times a second; and "ended".
SondeRecording *sonde_recording_new(const SondeRecordRequest *request, GError **error);

// Asks the program to end. A second call kills it.
void sonde_recording_stop(SondeRecording *recording);

const char *sonde_recording_get_folder(SondeRecording *recording);
gboolean sonde_recording_is_running(SondeRecording *recording);
gboolean sonde_recording_is_stopping(SondeRecording *recording);
gint64 sonde_recording_get_elapsed_seconds(SondeRecording *recording);

// Once it has ended: whether there is a run to open, and NULL or a sentence on how it failed.
gboolean sonde_recording_has_run(SondeRecording *recording);
char *sonde_recording_dup_failure(SondeRecording *recording);
