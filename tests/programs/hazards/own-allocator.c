// Its allocator holds a lock that nothing may wait for inside a signal.
#include "hazard.h"

#include <stdatomic.h>

static _Alignas(16) char heap[64 << 20];
static size_t used;
static atomic_flag busy;

void *malloc(size_t size) {
  if (atomic_flag_test_and_set(&busy))
    abort();
  SPIN(2000);
  size_t *block = (size_t *)(heap + used);
  used += (size + 31) / 16 * 16;
  *block = size;
  atomic_flag_clear(&busy);
  return block + 2;
}

void *calloc(size_t count, size_t size) {
  void *(*volatile allocate)(size_t) = malloc;
  return allocate(count * size);
}

void *realloc(void *old, size_t size) {
  size_t old_size = old ? ((size_t *)old)[-2] : 0;
  void *block = malloc(size);
  return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void free(void *) {}

int main(void) {
  Budget budget = new_budget(0.25);
  while (lasts(&budget)) {
    void *volatile block = malloc(8);
    free(block);
  }
  truth("main", "CPU time", budget.spent);
}
