// Frames whose unwind rules are expressions: PLT stubs, and a realigned stack of varying size.
#include "hazard.h"

NOINLINE static void through_stubs(const char *text) {
  for (Budget budget = new_budget(0.25); lasts(&budget);)
    for (int i = 0; i < 100000; i++) {
      __asm__ volatile("" : "+r"(text));
      REQUIRE(strlen(text) < 5);
    }
}

NOINLINE static void realigned(int size) {
  _Alignas(64) char fixed[64] = "";
  char varying[size];
  varying[0] = 0;
  __asm__ volatile("" : : "r"(varying) : "memory");
  through_stubs(fixed);
  NO_TAIL_CALL();
}

int main(int argc, char **) {
  double start = cpu_seconds();
  realigned(argc * 100);
  truth("main", "CPU time", cpu_seconds() - start);
}
