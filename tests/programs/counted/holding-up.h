// Lets a thread measure how long it keeps others waiting.
#pragma once

#include "../burn.h"

#include <stdatomic.h>

static atomic_int n_locked_out, n_at_barrier;

static inline int count_victims(int has_lock) {
  return n_at_barrier + (has_lock ? n_locked_out : 0);
}

// Computes, and states the time that this took and the waiting that it caused.
static inline void hold_up(const char *function, double seconds, int has_lock) {
  Budget budget = new_budget(seconds);
  double caused = 0;
  while (lasts(&budget)) {
    int n_victims = count_victims(has_lock);
    double start = cpu_seconds();
    while (count_victims(has_lock) == n_victims && lasts(&budget))
      SPIN(20000);
    caused += (cpu_seconds() - start) * n_victims;
  }
  truth(function, "CPU time", budget.spent);
  truth(function, "Wait caused", caused);
}
