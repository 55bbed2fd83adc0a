// Signal-safe.
//
// With rule.c, this makes the module that holds libunwind. It is loaded into a namespace of its
// own, where it comes first, so these functions stand in for the C library's in libunwind alone.
#include "rules-module.h"

#include "preload.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

// libunwind would keep a pipe open for the local unwinding that Sonde does not use.
SONDE_EXPORT int pipe2(int descriptors[2], int) {
  descriptors[0] = descriptors[1] = -1;
  errno = ENOSYS;
  return -1;
}

// Every signal is blocked already, and the C library's versions would unblock ours.
SONDE_EXPORT int sigprocmask(int, const sigset_t *, sigset_t *) {
  return 0;
}

SONDE_EXPORT int pthread_sigmask(int, const sigset_t *, sigset_t *) {
  return 0;
}

// libunwind locks only its free lists, for a few instructions. Unlike a mutex, this one lock can be
// taken from a holder that fork has left behind. It nests only while libunwind starts.
static atomic_bool is_locked, has_started;

SONDE_EXPORT int pthread_mutex_lock(pthread_mutex_t *) {
  enum { SPINS_BEFORE_SLEEPING = 1000 };
  for (int spins = 0; has_started && (is_locked || atomic_exchange(&is_locked, true)); spins++)
    if (spins > SPINS_BEFORE_SLEEPING)
      syscall(SYS_nanosleep, &(struct timespec){0, 1000}, NULL);
  return 0;
}

SONDE_EXPORT int pthread_mutex_unlock(pthread_mutex_t *) {
  atomic_store_explicit(&is_locked, false, memory_order_release);
  return 0;
}

static bool set_up(void) {
  is_locked = false;
  has_started = sonde_rules_set_up();
  return has_started;
}

SONDE_EXPORT const SondeRulesModule sonde_rules_module = {set_up, sonde_rule_find};
