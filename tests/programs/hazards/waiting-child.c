// A child of fork that waits before it has ever been sampled.
#include "hazard.h"

NOINLINE static void rest(void) {
  usleep(500000);
  NO_TAIL_CALL();
}

int main(void) {
  pid_t child = fork();
  if (!child) {
    TIME_WAIT(rest);
    work(0.2);
    _exit(0);
  }
  reap(child);
}
