// Many threads that sleep at once, after many that each sleep for less than the time between looks.
#include "hazards/hazard.h"

enum { N_LONG = 300 };

NOINLINE static void *sleep_long(void *unused) {
  sleep(1);
  NO_TAIL_CALL();
  return unused;
}

NOINLINE static void *sleep_briefly(void *total) {
  double start = blocked_seconds();
  usleep(5000);
  *(double *)total += blocked_seconds() - start;
  return NULL;
}

int main(void) {
  double total = 0;
  for (int i = 0; i < 800; i++)
    join_one(sleep_briefly, NULL, &total);
  truth("sleep_briefly", "Wait time", total);
  pthread_t threads[N_LONG];
  for (int i = 0; i < N_LONG; i++)
    pthread_create(&threads[i], NULL, sleep_long, NULL);
  for (int i = 0; i < N_LONG; i++)
    pthread_join(threads[i], NULL);
}
