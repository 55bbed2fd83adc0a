// Stops a running thread of another process for one sample, through ptrace.
//
// A thread is traced only for that moment, so signals, children, exec and debuggers find none of
// ours in their way, and the kernel lets it go if the supervisor dies. A system call that the stop
// has cut short is restarted, or finished piece by piece, before the program sees its result.
#pragma once

#include "../unwind/unwinder.h"

#include <glib.h>
#include <sys/types.h>

typedef struct SondeStopper SondeStopper;

typedef struct {
  SondeRegisters registers;
  gboolean is_in_call;  // It stands at the end of a system call,
  gboolean was_to_wait; // in which it was about to block,
  gboolean was_cut;     // or which had to be finished.
  guint n_stops;
} SondeStop;

// Called while the thread stands still, or with NULL if it has ended instead.
typedef void SondeStopped(gpointer data, const SondeStop *stop);

// False where the kernel does not tell enough about a system call to mend it.
gboolean sonde_stopper_is_supported(void);

SondeStopper *sonde_stopper_new(void);

// Waits for the threads that are still held. After `patience_ns`, a transfer that has not ended
// returns what it has moved so far. SIGCHLD must be blocked.
void sonde_stopper_free(SondeStopper *stopper, guint64 patience_ns);

// Fails if the thread is held already, or cannot be traced.
gboolean sonde_stopper_request(SondeStopper *stopper, pid_t pid, pid_t tid, SondeStopped *stopped,
                               gpointer data);

// The thread is still let go properly, but `stopped` is not called.
void sonde_stopper_cancel(SondeStopper *stopper, pid_t tid);

// Call after each SIGCHLD, and after requests.
void sonde_stopper_serve(SondeStopper *stopper);
