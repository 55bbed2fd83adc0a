// The library inside the measured program. It holds no descriptor, takes no lock, and whenever
// measuring fails it lets the program run on.
#pragma once

#include "../format/channel.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/types.h>

#define SONDE_EXPORT __attribute__((visibility("default")))

// The function that `name` would be without this library. The program's dlerror keeps its message.
void *sonde_find_next(const char *name);

// The same, looked up once.
#define SONDE_NEXT(name)                                                                           \
  ({                                                                                               \
    static _Atomic(void *) next;                                                                   \
    if (!next)                                                                                     \
      next = sonde_find_next(#name);                                                               \
    (__typeof__(&(name)))next;                                                                     \
  })

typedef struct {
  SondeSettings settings;
  uint64_t tick_ns;
  SondeChannel *channel; // NULL where this process is not measured.
  pid_t pid;             // Whose channel it is: a child of vfork or clone has not made its own.
  uint32_t capacity;     // Of the channel's ledger.
  _Atomic uint32_t n_threads;
  _Atomic uint32_t n_unloads; // After one, an address may mean other code.
  uint32_t generation;        // Counts the channels that this memory has had, over forks.
  uint64_t address_budget;    // Bytes that more threads may take, under a limit on address space.
  bool may_be_paused;
  // A child of fork that has not needed a channel yet, and what it holds meanwhile.
  bool is_dormant;
  int first_timer; // Or -1.
  SondeChannel *parents_channel;
  atomic_bool is_confined; // A filter may forbid any system call, so the library makes none.
  // The CPU time of ended threads that had only the tick, less the weights of their samples.
  _Atomic int64_t ended_threads_debt_ns;
} SondeProcess;

extern SondeProcess sonde_process;

// It lies in a page that a fork writes anyway.
extern __thread bool sonde_is_forking __attribute__((tls_model("initial-exec")));

// Does nothing after the first time. Other libraries' constructors may run before ours, so every
// wrapper calls it.
void sonde_process_start(void);

// A dormant process gets its channel now. Signal-safe once the process has started.
bool sonde_process_is_measured(void);

// Signal-safe. Appends a message of two parts, or returns false if there is no room. A handler
// that left by longjmp would stall the ring, so the caller has blocked all signals.
bool sonde_send(SondeMessageType type, const void *head, size_t head_bytes, const void *rest,
                size_t rest_bytes);

// The same from anywhere: it blocks the signals itself, and keeps errno.
bool sonde_send_masked(SondeMessageType type, const void *head, size_t head_bytes, const void *rest,
                       size_t rest_bytes);

SondeChannel *sonde_channel_open(const SondeSettings *settings);

// Other libraries' handlers run in a child of fork before ours, while the ledger is the parent's.
static inline bool sonde_process_has_ledger(void) {
  return sonde_process.channel &&
         !atomic_load_explicit(&sonde_process.is_confined, memory_order_relaxed) &&
         (!sonde_is_forking || sonde_process_is_measured());
}

static inline bool sonde_process_is_counting(void) {
  return sonde_process_has_ledger() &&
         !atomic_load_explicit(&sonde_process.channel->paused, memory_order_relaxed);
}

// Only the builds of the library that count the heap have it.
__attribute__((weak)) void sonde_heap_start(SondeChannel *channel);
