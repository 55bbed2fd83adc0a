// A blocked read, and handlers of fork that use the heap while another thread does.
#include "hazard.h"

#include <stdatomic.h>

static atomic_bool is_done;
static int ends[2];

static void use_heap(void) {
  void *volatile block = malloc(100);
  free(block);
}

// It comes before the constructors of all libraries.
static void register_handlers(void) {
  pthread_atfork(use_heap, use_heap, use_heap);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const early)(void) = register_handlers;

static void *churn(void *nothing) {
  usleep(400000);
  REQUIRE(write(ends[1], "", 1) == 1);
  while (!is_done)
    use_heap();
  return nothing;
}

NOINLINE static void wait_for_input(ssize_t (*volatile reader)(int, void *, size_t)) {
  REQUIRE(reader(ends[0], &(char){0}, 1) == 1);
}

int main(void) {
  pthread_t thread;
  if (pipe(ends) != 0 || pthread_create(&thread, NULL, churn, NULL) != 0)
    return 1;
  // It comes first, as a wait that is seen also stands for the short ones before it that were not.
  TIME_WAIT(wait_for_input, read);
  for (int i = 0; i < 100; i++) {
    if (!fork())
      _exit(0);
    wait(NULL);
  }
  is_done = 1;
  return pthread_join(thread, NULL);
}
