// A dialog for choosing one of the user's own processes.
#pragma once

#include "record/outside/process-list.h"

#include <adwaita.h>

#define SONDE_TYPE_PROCESS_PICKER (sonde_process_picker_get_type())
G_DECLARE_FINAL_TYPE(SondeProcessPicker, sonde_process_picker, SONDE, PROCESS_PICKER, AdwWindow)

// Signal: "picked", with a SondeProcessInfo that lasts for the emission. Then the dialog closes.
SondeProcessPicker *sonde_process_picker_new(GtkWindow *parent);
