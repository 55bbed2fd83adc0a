// Its alternate stack holds its own handler, and no second signal.
#include "hazard.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static void handle(int) {
  volatile char used[1024];
  used[0] = 1;
  burn(0.05 * used[0]);
}

int main(void) {
  size_t page = getpagesize(), size = getauxval(AT_MINSIGSTKSZ) + 2048;
  size = size < 4096 ? 8192 : size;
  char *memory =
      mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, page, PROT_NONE);
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK}, seen;
  sigaction(SIGUSR1, &action, NULL);
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = memory + page, .ss_size = size}, NULL) == 0);
  double start = cpu_seconds();
  burn(0.2);
  raise(SIGUSR1);
  truth("main", "CPU time", cpu_seconds() - start);
  REQUIRE(sigaction(SIGUSR1, NULL, &seen) == 0 && !memcmp(&seen.sa_mask, &action.sa_mask, 8));
}
