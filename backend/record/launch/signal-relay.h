// Keeps signals from ending the supervisor, and passes on those that were sent to it alone.
//
// One that was sent to a whole group or job has reached the program already. Nothing in a signal
// tells the two apart, so an idle witness process stands in the group and says what it got.
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct SondeSignalRelay SondeSignalRelay;

// Blocks the signals until the relay is freed.
SondeSignalRelay *sonde_signal_relay_new(void);
void sonde_signal_relay_free(SondeSignalRelay *relay);

// For the program's process, before exec: brings back the signal state that we inherited.
void sonde_signal_relay_undo(const SondeSignalRelay *relay);

void sonde_signal_relay_start(SondeSignalRelay *relay, pid_t program);

// Readable when a signal has come, SIGCHLD included.
int sonde_signal_relay_get_fd(const SondeSignalRelay *relay);
void sonde_signal_relay_pass_on(SondeSignalRelay *relay);

// The same for a signal that a handler has taken.
void sonde_signal_relay_forward(const SondeSignalRelay *relay, int number, pid_t sender);

// The program has been stopped by this signal. A shell must see its own child stop, so this returns
// only once the caller or the program has been continued.
void sonde_signal_relay_stop_alike(const SondeSignalRelay *relay, int number);
