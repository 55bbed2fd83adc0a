// Runs known numbers of instructions: in plain functions, below a frame that is larger than the
// kernel's copy of the stack, in a region, and in a thread. Its cycles are taken to be nanoseconds.
#include "../../backend/record/sonde.h"
#include "burn.h"

#include <pthread.h>
#include <stdlib.h>

// Two instructions a round.
#ifdef __aarch64__
#define COUNT_DOWN(rounds) __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc")
#else
#define COUNT_DOWN(rounds) __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc")
#endif

#define DEFINE(name)                                                                               \
  NOINLINE static void name(long rounds) {                                                         \
    COUNT_DOWN(rounds);                                                                            \
    __asm__ volatile("" : : "r"(#name));                                                           \
  }
DEFINE(small_part)
DEFINE(large_part)
DEFINE(below_large_frame)
DEFINE(in_region)
DEFINE(in_thread)

#define RUN(name, label, rounds)                                                                   \
  do {                                                                                             \
    TIMED(label, "cycles", cpu_nanoseconds, name(rounds));                                         \
    truth(label, "instructions", 2.0 * (double)(rounds));                                          \
  } while (0)

static long unit;

static double cpu_nanoseconds(void) {
  return 1e9 * cpu_seconds();
}

NOINLINE static void with_large_frame(long rounds) {
  char frame[100 << 10];
  __asm__ volatile("" : : "r"(frame) : "memory");
  below_large_frame(rounds);
  NO_TAIL_CALL();
}

NOINLINE static void above_large_frame(long rounds) {
  with_large_frame(rounds);
  NO_TAIL_CALL();
}

static void *run_thread(void *unused) {
  RUN(in_thread, "in_thread", unit);
  return unused;
}

int main(int argc, char **argv) {
  unit = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  RUN(small_part, "small_part", unit);
  RUN(large_part, "large_part", 3 * unit);
  RUN(above_large_frame, "above_large_frame", 2 * unit);
  // Each is over long before the thread's next signal.
  for (int i = 0; i < 200; i++) {
    sonde_region_begin("region");
    in_region(unit / 100);
    sonde_region_end();
    SPIN(unit / 170);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, NULL);
  pthread_join(thread, NULL);
}
