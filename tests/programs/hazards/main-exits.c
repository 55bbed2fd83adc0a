// The first thread ends before the others have run, and takes /proc/self's mappings with it.
#include "hazard.h"

NOINLINE static void *go_on(void *unused) {
  TIMED("go_on", "Wait time", blocked_seconds, usleep(300000));
  work(0.2);
  return unused;
}

int main(void) {
  REQUIRE(pthread_create(&(pthread_t){0}, NULL, go_on, NULL) == 0);
  pthread_exit(NULL);
}
