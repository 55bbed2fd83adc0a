// A signal that is still pending at exec would end the next program.
#include "hazard.h"

int main(int argc, char **argv) {
  long left = argc > 1 ? strtol(argv[1], NULL, 10) : 30;
  char next[24];
  snprintf(next, sizeof next, "%ld", left - 1);
  SPIN(100000 + 20011 * left);
  if (left > 0)
    REQUIRE(execl(argv[0], argv[0], next, NULL) == 0);
  puts("the last one has run");
}
