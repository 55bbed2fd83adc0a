// Programs whose rhythm can fool a sampler, by the name in the argument.
#include "burn.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static double seconds[2];
static atomic_bool is_done;

NOINLINE static void first(double length) {
  seconds[0] += burn(length);
}

NOINLINE static void second(double length) {
  seconds[1] += burn(length);
}

// Its period divides that of the scheduler's tick.
static void wake_in_step(long period_ns) {
  enum { SECOND_NS = 1000000000 };
  prctl(PR_SET_TIMERSLACK, 1);
  long next_ns = (long)(seconds_on(CLOCK_MONOTONIC) * 1e9);
  for (int i = 0; i < 2500000000 / period_ns; i++) {
    first(3e-10 * (double)period_ns);
    second(3e-10 * (double)period_ns);
    next_ns += period_ns;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){next_ns / SECOND_NS, next_ns % SECOND_NS}, NULL);
  }
}

static void *echo(void *pipes) {
  const int *ends = pipes;
  for (char byte; read(ends[0], &byte, 1) == 1 && burn(4e-5) && write(ends[3], &byte, 1) == 1;)
    continue;
  return NULL;
}

static void play_ping_pong(void) {
  static int ends[4];
  pthread_t thread;
  char byte = 0;
  if (pipe(ends) || pipe(ends + 2) || pthread_create(&thread, NULL, echo, ends))
    return;
  for (int i = 0; i < 25000 && write(ends[1], &byte, 1) == 1 && read(ends[2], &byte, 1) == 1; i++) {
    first(2e-5);
    second(4e-5);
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
    wake_in_step(1000000);
  if (!strcmp(name, "fast-in-step"))
    wake_in_step(125000);
  if (!strcmp(name, "ping-pong"))
    play_ping_pong();
  if (!strcmp(name, "yields"))
    yield_often();
  if (!strcmp(name, "short-threads"))
    start_short_threads();
  if (!strcmp(name, "signals"))
    take_signals();
  truth("first", "CPU time", seconds[0]);
  truth("second", "CPU time", seconds[1]);
}
