// Each wait is far shorter than the time between two looks at the thread.
#include "hazards/hazard.h"

#include <sys/prctl.h>

NOINLINE static void nap(long microseconds) {
  usleep(microseconds);
  NO_TAIL_CALL();
}

// Together they take 0.8 s.
int main(int, char **argv) {
  long microseconds = strtol(argv[1], NULL, 10);
  prctl(PR_SET_TIMERSLACK, 1);
  for (long i = 0; i < 800000 / microseconds; i++) {
    nap(microseconds);
    SPIN(250 * microseconds);
  }
}
