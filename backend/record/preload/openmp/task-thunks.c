#include "task-thunks.h"

#include "../counting/map.h"
#include "../thread.h"

enum { N_THUNKS = SONDE_N_TASK_THUNKS, THUNK_BYTES = 16 };
extern const char sonde_task_thunks[N_THUNKS][THUNK_BYTES];
static _Atomic(SondeBody *) bodies[N_THUNKS];

__attribute__((noinline)) void sonde_run_body(SondeBody *body, void *data) {
  const void **running = sonde_thread ? &sonde_thread->teams.body : &(const void *){NULL},
             *outer = *running;
  uint32_t last = sonde_team_set_state(SONDE_MARK_OPENMP_WORK);
  *running = body;
  body(data);
  *running = outer;
  sonde_team_set_state(last);
}

void sonde_run_task(void *data, unsigned number) {
  sonde_run_body(bodies[number], data);
}

SondeBody *sonde_task_thunk_get(SondeBody *body) {
  uint64_t first = sonde_mix((uint64_t)body, 0);
  for (size_t i = 0; i < N_THUNKS; i++) {
    size_t at = (first + i) % N_THUNKS;
    SondeBody *known = bodies[at];
    if (!known && atomic_compare_exchange_strong(&bodies[at], &known, body))
      sonde_team_name_task(body);
    if (!known || known == body)
      return (SondeBody *)sonde_task_thunks[at];
  }
  return body;
}
