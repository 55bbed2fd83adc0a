// Signal-safe. Samples arrive by the signal that the C library reserves for cancelling threads.
// No program can catch, block, ignore or wait for that one through the library, so none of those
// calls needs a wrapper, and every other signal is the program's alone.
#pragma once

#include "preload.h"

enum { SONDE_SIGNAL = 32 };
#define SONDE_SIGNAL_BIT (1ull << (SONDE_SIGNAL - 1))

typedef uint64_t SondeSignalMask;

// Blocks every signal, ours too, and returns the mask to restore.
SondeSignalMask sonde_signals_block(void);
void sonde_signals_restore(SondeSignalMask mask);

// Installs our handler unless it is in place. One that it displaces still gets its own signals.
void sonde_signals_claim(void);

// Runs the handler before it returns, unless the signal is blocked. `tid` is the caller's own.
void sonde_signals_raise(pid_t tid);

// A signal that was pending with ours has its handler set up first, though that has not run yet.
// Returns the ucontext_t of the code that did.
const void *sonde_signals_find_interrupted(const void *context);

// Stands in for the program's own rt_sigaction on our signal.
int sonde_signals_swap_displaced(const void *action, void *old);

// Makes our signal wait while handlers run on an alternate stack, from now on.
void sonde_signals_spare_alternate_stacks(void);
