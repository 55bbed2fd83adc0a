// Signal-safe.
#include "system-call.h"

#include "confinement.h"
#include "signals.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static __typeof__(&syscall) get_real(void) {
  return SONDE_NEXT(syscall);
}

long sonde_system_call(long number, long first, long second, long third, long fourth) {
  return get_real()(number, first, second, third, fourth);
}

__attribute__((noinline)) static long change_mask(long how, const SondeSignalMask *wanted,
                                                  long old) {
  // Some libraries pass a bad address on purpose, with a request that does not exist.
  if (how != SIG_BLOCK && how != SIG_SETMASK)
    return sonde_system_call(SYS_rt_sigprocmask, how, (long)wanted, old, sizeof *wanted);
  SondeSignalMask spared = *wanted & ~SONDE_SIGNAL_BIT;
  return sonde_system_call(SYS_rt_sigprocmask, how, (long)&spared, old, sizeof spared);
}

SONDE_EXPORT long syscall(long number, ...) {
  va_list rest;
  va_start(rest, number);
  long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long);
  long d = va_arg(rest, long), e = va_arg(rest, long), f = va_arg(rest, long);
  va_end(rest);
  bool is_measured = sonde_process.channel || sonde_process.is_dormant;
  sonde_confinement_note_call(number, a, b, c);
  if (is_measured && number == SYS_rt_sigprocmask && b && d == sizeof(SondeSignalMask))
    return change_mask((int)a, (const SondeSignalMask *)b, c);
  if (is_measured && number == SYS_rt_sigaction && (int)a == SONDE_SIGNAL &&
      d == sizeof(SondeSignalMask))
    return sonde_signals_swap_displaced((const void *)b, (void *)c);
  if (number == SYS_sigaltstack)
    return sigaltstack((const stack_t *)a, (stack_t *)b);
  if (number == SYS_mlockall)
    return mlockall((int)a);
  if (number == SYS_execve && a)
    return execve((const char *)a, (char *const *)b, (char *const *)c);
  return get_real()(number, a, b, c, d, e, f);
}
