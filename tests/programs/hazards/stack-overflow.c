// Ends by a crash that leaves no stack for any handler.
#include "hazard.h"

#include <sys/resource.h>

NOINLINE static int forever(int depth) {
  int result = depth < 0 ? 0 : forever(depth + 1);
  NO_TAIL_CALL();
  return result;
}

int main(void) {
  work(0.2);
  setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
  return forever(0);
}
