// A sample between a call and the test of errno must leave errno alone.
#include "hazard.h"

int main(void) {
  REQUIRE(errno == 0);
  for (Budget budget = new_budget(0.2); lasts(&budget);) {
    *(volatile int *)&errno = EDOM;
    SPIN(100000);
    REQUIRE(*(volatile int *)&errno == EDOM);
  }
}
