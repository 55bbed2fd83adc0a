// Records on the host, from the window in a Flatpak's sandbox.
#pragma once

#include "record-request.h"

// The process stands for the one on the host. The launcher must give it a pipe as stdin.
GSubprocess *sonde_host_spawn(GSubprocessLauncher *launcher, const SondeRecordRequest *request,
                              GError **error);

// Signals all that this process has started there.
void sonde_host_send_signal(GSubprocess *process, int number);
