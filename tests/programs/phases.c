// A short program that times itself, for measuring from outside. With an argument it first works,
// then waits for a line before its phases and for another after them, so that one can attach.
#include "hazards/hazard.h"

#include <fcntl.h>

#define PHASE(name, body)                                                                          \
  NOINLINE static void name(void) {                                                                \
    body;                                                                                          \
    NO_TAIL_CALL();                                                                                \
  }
PHASE(earlier, burn(0.08))
PHASE(cheap_caller, burn(0.1))
PHASE(dear_caller, burn(0.25))
PHASE(worker_body, burn(0.15))
PHASE(sleeper, REQUIRE(usleep(200000) == 0))

// Its stack is far larger than the kernel's copy.
NOINLINE static void descend(int depth) {
  volatile char array[1000];
  array[0] = 1;
  if (depth)
    descend(depth - 1);
  else
    burn(0.35);
  array[1] = array[0];
}
PHASE(deep_caller, descend(300))

NOINLINE static void system_calls(void) {
  static char buffer[1 << 20];
  int fd = open("/dev/urandom", O_RDONLY);
  for (double start = cpu_seconds(); cpu_seconds() - start < 0.2;)
    REQUIRE(read(fd, buffer, sizeof buffer) == sizeof buffer);
  close(fd);
}

static void *worker(void *unused) {
  TIME_CPU(worker_body);
  return unused;
}

int main(int argc, char **) {
  char line[8];
  if (argc > 1) {
    earlier();
    REQUIRE(puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin));
  }
  TIME_CPU(cheap_caller);
  TIME_CPU(dear_caller);
  TIME_CPU(system_calls);
  TIME_WAIT(sleeper);
  join_one(worker, NULL, NULL);
  TIME_CPU(deep_caller);
  if (argc > 1)
    REQUIRE(puts("done") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin));
  return 0;
}
