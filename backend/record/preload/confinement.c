#include "confinement.h"

#include "signals.h"
#include "thread.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void stop(void) {
  int program_errno = errno;
  if (sonde_process_is_measured()) {
    SondeSignalMask mask = sonde_signals_block();
    sonde_process.is_confined = true;
    sonde_threads_stop_all();
    sonde_send(SONDE_MESSAGE_CONFINED, NULL, 0, NULL, 0);
    sonde_signals_restore(mask);
  }
  errno = program_errno;
}

// Libraries find out what the kernel knows by calls that have no filter.
void sonde_confinement_note_call(long number, long first, long second, long third) {
  bool is_by_prctl = number == SYS_prctl && (int)first == PR_SET_SECCOMP &&
                     (second == SECCOMP_MODE_STRICT || third);
  bool is_by_seccomp =
      number == SYS_seccomp &&
      ((int)first == SECCOMP_SET_MODE_STRICT ? !(int)second
                                             : (int)first == SECCOMP_SET_MODE_FILTER && third);
  if (is_by_prctl || is_by_seccomp)
    stop();
}

SONDE_EXPORT int prctl(int option, ...) {
  va_list rest;
  va_start(rest, option);
  long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long);
  long d = va_arg(rest, long);
  va_end(rest);
  sonde_confinement_note_call(SYS_prctl, option, a, b);
  return SONDE_NEXT(prctl)(option, a, b, c, d);
}
