// A lock for a few instructions. It is never taken in a signal handler.
#pragma once

#include "single-threaded.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The holder may have been preempted, even by this thread, so a long wait sleeps.
static inline void sonde_lock(atomic_bool *lock) {
  enum { SPINS_BEFORE_SLEEPING = 4000 };
  for (unsigned spins = 0;
       !sonde_is_single_threaded() && atomic_exchange_explicit(lock, true, memory_order_acquire);)
    while (atomic_load_explicit(lock, memory_order_relaxed))
      if (++spins > SPINS_BEFORE_SLEEPING) {
        int program_errno = errno;
        syscall(SYS_nanosleep, &(struct timespec){0, 1000}, NULL);
        errno = program_errno;
      }
}

static inline void sonde_unlock(atomic_bool *lock) {
  atomic_store_explicit(lock, false, memory_order_release);
}
