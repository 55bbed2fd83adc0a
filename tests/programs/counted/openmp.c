// OpenMP programs of two threads, each with the shape that the argument names.
#include "holding-up.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define STEP(name, has_lock)                                                                       \
  NOINLINE static void name(double seconds) {                                                      \
    hold_up(#name, seconds, has_lock);                                                             \
    NO_TAIL_CALL();                                                                                \
  }
STEP(guilty, 1)
STEP(innocent, 0)
STEP(alone, 0)

// A thread learns how long it has waited at the end of a step when it begins the next.
NOINLINE static void unbalanced(void) {
  enum { N_STEPS = 5 };
  double arrivals[2];
  alone(0.2);
  for (int step = 0; step <= N_STEPS; step++) {
    n_at_barrier = 0;
#pragma omp parallel for schedule(static) num_threads(2)
    for (int i = 0; i < 2; i++) {
      if (step > 0)
        truth("unbalanced", "OpenMP wait", unqueued_seconds() - arrivals[i]);
      if (step == N_STEPS)
        continue;
      innocent(0.02);
      if (i == step % 2)
        guilty(0.08);
      n_at_barrier++;
      arrivals[i] = unqueued_seconds();
    }
  }
  NO_TAIL_CALL();
}

NOINLINE static void inner(void) {
#pragma omp parallel num_threads(2)
  {
    innocent(0.1);
    NO_TAIL_CALL();
  }

  NO_TAIL_CALL();
}

NOINLINE static void nested(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  {
    inner();
    NO_TAIL_CALL();
  }

  NO_TAIL_CALL();
}

NOINLINE static void tasks(void) {
  int sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
#pragma omp single nowait
  for (int i = 1; i <= 20; i++) {
#pragma omp task in_reduction(+ : sum)
    {
      innocent(0.02);
      sum += i;
    }
  }
  if (sum != 210)
    abort();
}

NOINLINE static void critical(void) {
#pragma omp parallel num_threads(2)
  {
    for (int step = 0; step < 30; step++) {
      double arrival = unqueued_seconds();
      n_locked_out++;
#pragma omp critical
      {
        n_locked_out--;
        truth("<OpenMP lock wait>", "OpenMP wait", unqueued_seconds() - arrival);
        guilty(0.025);
      }
      innocent(0.005);
    }
    n_at_barrier++;
  }
  NO_TAIL_CALL();
}

// clang-format off
#define TASK _Pragma("omp task") { innocent(0.001); NO_TAIL_CALL(); }
#define TEN(F) F F F F F F F F F F
// clang-format on

// Each task has a body of its own, and runs in the barrier that closes the region.
NOINLINE static void many_bodies(void) {
#pragma omp parallel num_threads(2)
#pragma omp master
  {TEN(TEN(TASK TASK TASK TASK))} NO_TAIL_CALL();
}

NOINLINE static void doacross(void) {
#pragma omp parallel for ordered(1) schedule(static, 1) num_threads(2)
  for (int i = 0; i < 6; i++) {
#pragma omp ordered depend(sink : i - 1)
    innocent(0.05);
#pragma omp ordered depend(source)
  }
  NO_TAIL_CALL();
}

NOINLINE static void league(void) {
#pragma omp teams num_teams(2) thread_limit(1)
  {
    innocent(0.1);
    NO_TAIL_CALL();
  }
  NO_TAIL_CALL();
}

int main(int argc, char **argv) {
  const char *way = argc > 1 ? argv[1] : "";
  if (!strcmp(way, "unbalanced"))
    unbalanced();
  if (!strcmp(way, "nested"))
    nested();
  if (!strcmp(way, "tasks"))
    tasks();
  if (!strcmp(way, "critical"))
    critical();
  if (!strcmp(way, "many-bodies"))
    many_bodies();
  if (!strcmp(way, "doacross"))
    doacross();
  if (!strcmp(way, "league"))
    league();
  return 0;
}
