#include "task-thunks.h"

#include "../counting/map.h"
#include "../thread.h"

enum { N_THUNKS = 256 };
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

// clang-format off
#define SIXTEEN(F, high)                                                                           \
  F(high##0) F(high##1) F(high##2) F(high##3) F(high##4) F(high##5) F(high##6) F(high##7)          \
  F(high##8) F(high##9) F(high##a) F(high##b) F(high##c) F(high##d) F(high##e) F(high##f)
#define ALL(F)                                                                                     \
  SIXTEEN(F, 0) SIXTEEN(F, 1) SIXTEEN(F, 2) SIXTEEN(F, 3) SIXTEEN(F, 4) SIXTEEN(F, 5)              \
  SIXTEEN(F, 6) SIXTEEN(F, 7) SIXTEEN(F, 8) SIXTEEN(F, 9) SIXTEEN(F, a) SIXTEEN(F, b)              \
  SIXTEEN(F, c) SIXTEEN(F, d) SIXTEEN(F, e) SIXTEEN(F, f)
#define THUNK(digits)                                                                              \
  static void thunk_##digits(void *data) { sonde_run_body(bodies[0x##digits], data); }
#define ADDRESS(digits) thunk_##digits,
ALL(THUNK)
static SondeBody *const thunks[N_THUNKS] = {ALL(ADDRESS)};
// clang-format on

SondeBody *sonde_task_thunk_get(SondeBody *body) {
  uint64_t first = sonde_mix((uint64_t)body, 0);
  for (size_t i = 0; i < N_THUNKS; i++) {
    size_t at = (first + i) % N_THUNKS;
    SondeBody *known = bodies[at];
    if (!known && atomic_compare_exchange_strong(&bodies[at], &known, body))
      sonde_team_name_task(body);
    if (!known || known == body)
      return thunks[at];
  }
  return body;
}
