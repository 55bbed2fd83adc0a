// Works, and then runs itself again to sleep.
#include "hazards/hazard.h"

NOINLINE static void nap(void) {
  REQUIRE(usleep(400000) == 0);
}

int main(int argc, char **argv) {
  if (argc == 1) {
    work(0.3);
    return execl(argv[0], argv[0], "again", NULL);
  }
  TIME_WAIT(nap);
  work(0.05);
}
