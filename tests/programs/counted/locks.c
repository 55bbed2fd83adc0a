// Two threads contend for a mutex. Its holder computes or, with an argument, sleeps. A third thread
// waits on a condition of the same mutex, and holds up nobody.
#include "holding-up.h"

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static bool sleeps, is_finished;

NOINLINE static void guilty(void) {
  if (sleeps)
    usleep(50000);
  else
    hold_up("guilty", 0.05, true);
  NO_TAIL_CALL();
}

NOINLINE static void innocent(void) {
  burn(0.01);
  NO_TAIL_CALL();
}

static void *work(void *nothing) {
  for (int step = 0; step < 8; step++) {
    double start = blocked_seconds();
    n_locked_out++;
    pthread_mutex_lock(&mutex);
    n_locked_out--;
    double waited = blocked_seconds() - start;
    guilty();
    pthread_mutex_unlock(&mutex);
    if (sleeps)
      truth("guilty", "Wait caused", waited);
    innocent();
  }
  return nothing;
}

static void *bystander(void *nothing) {
  pthread_mutex_lock(&mutex);
  while (!is_finished)
    pthread_cond_wait(&finished, &mutex);
  pthread_mutex_unlock(&mutex);
  return nothing;
}

int main(int argc, char **argv) {
  sleeps = argc > 1 && *argv[1];
  pthread_t other, third;
  pthread_create(&third, NULL, bystander, NULL);
  usleep(20000);
  pthread_create(&other, NULL, work, NULL);
  work(NULL);
  pthread_join(other, NULL);
  pthread_mutex_lock(&mutex);
  is_finished = true;
  pthread_cond_signal(&finished);
  pthread_mutex_unlock(&mutex);
  return pthread_join(third, NULL);
}
