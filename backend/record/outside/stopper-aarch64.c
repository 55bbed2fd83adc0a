// At a stop, this kernel has forgotten the system call that the thread was in, and the result has
// taken the place of its first argument. Such a call could not be mended, so no thread is stopped.
#include "stopper.h"

gboolean sonde_stopper_is_supported(void) {
  return FALSE;
}

SondeStopper *sonde_stopper_new(void) {
  return NULL;
}

void sonde_stopper_free(SondeStopper *, guint64) {}

gboolean sonde_stopper_request(SondeStopper *, pid_t, pid_t, SondeStopped *, gpointer) {
  return FALSE;
}

void sonde_stopper_cancel(SondeStopper *, pid_t) {}

void sonde_stopper_serve(SondeStopper *) {}
