// Notes which POSIX lock a thread waits for. The C library keeps the holder's tid in the lock, so
// unlocking needs no wrapper, and taking a free lock only passes through one.
#include "thread.h"

#include <errno.h>
#include <pthread.h>

// Returns the channel that has counted the wait, or NULL.
static SondeChannel *begin_wait(const int *owner) {
  SondeChannel *channel =
      sonde_thread && *owner != sonde_thread->tid ? sonde_process.channel : NULL;
  if (channel) {
    sonde_thread->surroundings.owner_address = (uint64_t)owner;
    channel->n_locked_out++;
  }
  return channel;
}

static int end_wait(SondeChannel *channel, int result) {
  if (channel && channel == sonde_process.channel) {
    channel->n_locked_out--;
    sonde_thread->surroundings.owner_address = 0;
  }
  return result;
}

// NOLINTNEXTLINE(readability-redundant-declaration): glibc has it from 2.30 on.
int pthread_mutex_clocklock(pthread_mutex_t *lock, clockid_t clock, const struct timespec *until);

// The lookup takes the loader's lock, which the thread that starts a waiter may hold. So it happens
// as the library loads.
// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own.
#define WRAP(name, owner, parameters, arguments)                                                   \
  static __typeof__(&(name)) find_##name(void) {                                                   \
    return SONDE_NEXT(name);                                                                       \
  }                                                                                                \
  __attribute__((constructor)) static void prepare_##name(void) {                                  \
    find_##name();                                                                                 \
  }                                                                                                \
  SONDE_EXPORT int name parameters {                                                               \
    if (!find_##name())                                                                            \
      return ENOSYS;                                                                               \
    if (!__atomic_load_n(&lock->__data.owner, __ATOMIC_RELAXED))                                   \
      return find_##name() arguments;                                                              \
    SondeChannel *channel = begin_wait(&lock->__data.owner);                                       \
    return end_wait(channel, find_##name() arguments);                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WRAP(pthread_mutex_lock, __owner, (pthread_mutex_t *lock), (lock))
WRAP(pthread_mutex_timedlock, __owner,
     (pthread_mutex_t *lock, const struct timespec *until), (lock, until))
WRAP(pthread_mutex_clocklock, __owner,
     (pthread_mutex_t *lock, clockid_t clock, const struct timespec *until), (lock, clock, until))
WRAP(pthread_rwlock_rdlock, __cur_writer, (pthread_rwlock_t *lock), (lock))
WRAP(pthread_rwlock_wrlock, __cur_writer, (pthread_rwlock_t *lock), (lock))
// clang-format on
