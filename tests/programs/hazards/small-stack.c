// A thread with no room on its stack for a signal.
#include "hazard.h"

#include <limits.h>

NOINLINE static void *nearly_fill_stack(void *spent) {
  volatile char used[9000];
  for (size_t i = 0; i < sizeof used; i++)
    used[i] = 1;
  *(double *)spent = burn(0.2);
  return used[0] ? NULL : spent;
}

int main(void) {
  pthread_attr_t attributes;
  double spent;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  burn(0);
  join_one(nearly_fill_stack, &attributes, &spent);
  truth("burn", "CPU time", spent);
}
