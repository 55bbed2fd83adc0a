// Runs code that is in no file and has no unwind table, as a JIT compiler does.
#include "hazard.h"

#include <stdint.h>
#include <sys/mman.h>

// Counts its argument down.
#ifdef __x86_64__
static const uint8_t code[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
static const uint32_t code[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif

NOINLINE static void call_generated(void (*count_down)(long)) {
  Budget budget = new_budget(0.25);
  while (lasts(&budget))
    count_down(1000000);
  truth("call_generated", "CPU time", budget.spent);
}

int main(void) {
  char *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(page != MAP_FAILED);
  memcpy(page, code, sizeof code);
  __builtin___clear_cache(page, page + sizeof code);
  call_generated((void (*)(long))page);
}
