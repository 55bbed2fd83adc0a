// Many of the samples fall just before a call, or into one, that any signal would end early.
#include "hazard.h"

#include <fcntl.h>
#include <poll.h>

int main(void) {
  static char buffer[64 << 10];
  int zeros = open("/dev/zero", O_RDONLY);
  for (double start = cpu_seconds(); cpu_seconds() - start < 0.25;)
    for (int i = 0; i < 50; i++) {
      REQUIRE(ppoll(NULL, 0, &(struct timespec){0, 0}, NULL) == 0);
      REQUIRE(read(zeros, buffer, sizeof buffer) == sizeof buffer);
      SPIN(500);
    }
}
