// Signal-safe.
#include "pace.h"

enum { PERIOD_NS = 33000000, N_ROUNDS = 1000 };

// Independent operations, which suffer most from a neighbour on the core. The alignment keeps the
// loop's speed the same from one build to the next.
__attribute__((noinline, aligned(64))) static uint64_t time_rounds(unsigned n_rounds) {
  uint64_t start_ns = sonde_clock_ns(CLOCK_MONOTONIC), a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
  for (uint64_t i = 0; i < n_rounds; i++) {
    a ^= i, b ^= i, c ^= i, d ^= i, e ^= i, f ^= i;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
  return sonde_clock_ns(CLOCK_MONOTONIC) - start_ns;
}

// Speeds are averaged, and not times: a reading that was preempted then weighs little.
void sonde_pace_read(SondeChannel *channel, uint64_t now_ns, uint64_t *last_ns) {
  if (now_ns - *last_ns < PERIOD_NS)
    return;
  *last_ns = now_ns;
  time_rounds(N_ROUNDS / 4); // Into the caches.
  uint64_t spent_ns = time_rounds(N_ROUNDS);
  if (spent_ns) {
    channel->pace_sum += (uint64_t)N_ROUNDS * 1000 / spent_ns;
    channel->pace_readings++;
  }
}
