// Programs whose rhythm can fool a sampler, by the name in the argument.
#include "burn.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static double seconds[2];
static atomic_bool is_done;

NOINLINE static void first(double length) {
  seconds[0] += burn(length);
}

NOINLINE static void second(double length) {
  seconds[1] += burn(length);
}

// It wakes once in each tick of a kernel with 250 Hz, and four times in one of 1,000.
static void wake_in_step(void) {
  enum { PERIOD_NS = 1000000, SECOND_NS = 1000000000 };
  long next_ns = (long)(seconds_on(CLOCK_MONOTONIC) * 1e9);
  for (int i = 0; i < 2500; i++) {
    first(3e-4);
    second(3e-4);
    next_ns += PERIOD_NS;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){next_ns / SECOND_NS, next_ns % SECOND_NS}, NULL);
  }
}

static void yield_often(void) {
  for (int i = 0; i < 250; i++) {
    first(1e-3);
    sched_yield();
    second(1e-3);
  }
}

static void *live_briefly(void *unused) {
  first(1e-3);
  second(2e-3);
  return unused;
}

static void start_short_threads(void) {
  for (int i = 0; i < 500; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, live_briefly, NULL);
    pthread_join(thread, NULL);
  }
}

static void empty_handler(int) {}

static void *send_signals(void *target) {
  while (!is_done && usleep(3000) == 0)
    pthread_kill(*(pthread_t *)target, SIGUSR1);
  return NULL;
}

static void take_signals(void) {
  pthread_t self = pthread_self(), sender;
  signal(SIGUSR1, empty_handler);
  pthread_create(&sender, NULL, send_signals, &self);
  first(0.6);
  is_done = 1;
  pthread_join(sender, NULL);
  truth("empty_handler", "CPU time", 0);
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  if (!strcmp(name, "in-step"))
    wake_in_step();
  if (!strcmp(name, "yields"))
    yield_often();
  if (!strcmp(name, "short-threads"))
    start_short_threads();
  if (!strcmp(name, "signals"))
    take_signals();
  truth("first", "CPU time", seconds[0]);
  truth("second", "CPU time", seconds[1]);
}
