// A stack far deeper than a sample holds. Both of its ends must still be seen.
#include "hazard.h"

// It must last for many samples, and an emulated processor takes long over each.
#ifndef SECONDS
#define SECONDS 0.4
#endif

NOINLINE static double dive(int depth) {
  double spent = depth ? dive(depth - 1) : burn(SECONDS);
  NO_TAIL_CALL();
  return spent;
}

int main(void) {
  double spent = dive(100000);
  truth("main", "CPU time", spent);
  truth("burn", "CPU time", spent);
}
