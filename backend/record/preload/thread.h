// The state of a measured thread. When the thread ends, the next one inherits it, with its cache.
#pragma once

#include "../unwind/unwinder.h"
#include "counter.h"
#include "counting/recall.h"
#include "cpu-time.h"
#include "instrument.h"
#include "openmp/team.h"

typedef SondeFrame SondePath[SONDE_MAX_FRAMES + SONDE_MAX_SURROUNDING_FRAMES];

// What the thread's last samples left for the next.
typedef struct {
  unsigned sent; // Which of the two paths the supervisor knows.
  int processor; // Plus one, or 0.
  size_t n_sent;
  uint64_t lost[SONDE_EVENT_FIRST_COUNTER + SONDE_MAX_COUNTERS]; // Weights that found no room.
  uint64_t last_cost_ns, rest_until_ns, paced_ns;
} SondeSampleHistory;

struct SondeThread {
  _Alignas(64) char stack[SONDE_SIGNAL_STACK_BYTES];
  SondeThread *next;
  void *(*routine)(void *);
  void *argument;

  pid_t tid;
  uint32_t root_mark;
  size_t stack_bytes;
  uint64_t stack_low, stack_high; // The thread's own stack, as far as it is known to be readable.
  uint32_t serial;
  atomic_bool in_use;
  atomic_bool is_aside; // On `stack`, with all signals blocked.
  bool is_measuring;    // In a wrapper, or in what that calls for its own needs.
  SondeSurroundings surroundings;
  void *instruments[SONDE_N_INSTRUMENTS]; // Their own.
  SondeNest heap_nest;
  SondeOpenedTeams teams;
  const void *mcount_caller;   // Of its last counted entry, if that came through mcount.
  SondeBookkeeper *bookkeeper; // NULL until a call is counted.
  SondeCallMemory *memory;     // Likewise.

  SondeCpuTime cpu;
  SondeRunningCounter counters[SONDE_MAX_COUNTERS];
  SondeSampleHistory history;
  SondeRuleCache rules;
  SondePath paths[2];
};

extern __thread SondeThread *sonde_thread __attribute__((tls_model("initial-exec")));

bool sonde_threads_set_up(void);
void sonde_threads_start_main(void);

void sonde_threads_restart_in_child(void);

// Stops the clocks and counters of all threads. The process is confined, so none starts again.
void sonde_threads_stop_all(void);

// The first in the list of all that have ever been, in use or not.
SondeThread *sonde_threads_get_first(void);

// Signal-safe. Calls `function` with all signals blocked, and with room on the stack.
void sonde_thread_run_aside(void (*function)(void *), void *argument);

static inline bool sonde_thread_has_on_stack(const SondeThread *thread, uint64_t address) {
  return address >= thread->stack_low && address < thread->stack_high;
}

// Signal-safe. As sonde_surroundings_list.
static inline size_t sonde_thread_list_surroundings(const SondeThread *thread, uint32_t root_mark,
                                                    SondeFrame *frames) {
  const SondeTeamRole *role = &thread->surroundings.role;
  bool team_lasts =
      role->serial_address && *(const _Atomic uint64_t *)role->serial_address == role->serial;
  return sonde_surroundings_list(&thread->surroundings, team_lasts, root_mark, frames);
}
