// Known amounts of heap, each in a function of its own.
#include "../burn.h"

#include <cstdint>
#include <cstdlib>
#include <new>
#include <thread>

static void *volatile kept, *volatile plateau[100];
static volatile size_t too_much = SIZE_MAX / 4;

static void expect(const char *function, double allocated, double leaked, double at_peak) {
  truth(function, "Bytes allocated", allocated);
  truth(function, "Bytes leaked", leaked);
  truth(function, "Bytes at peak", at_peak);
}

extern "C" {
NOINLINE void early_leak() {
  for (int i = 0; i < 10; i++)
    kept = calloc(10, 100);
  NO_TAIL_CALL();
}

NOINLINE void growing() {
  kept = nullptr;
  for (size_t bytes = 100; bytes <= 1000; bytes += 100)
    kept = realloc(kept, bytes);
  if (realloc(kept, too_much))
    abort();
  NO_TAIL_CALL();
}

NOINLINE void aligned() {
  void *block = nullptr;
  if (posix_memalign(&block, 64, 640) == 0)
    free(kept = block);
  free(kept = aligned_alloc(128, 1280));
  NO_TAIL_CALL();
}

struct alignas(256) Wide {
  char bytes[256];
};

// An exception leaves an allocation half done.
NOINLINE void failing() {
  try {
    kept = new char[too_much];
  } catch (const std::bad_alloc &) {
    kept = nullptr;
  }
}

NOINLINE void objects() {
  delete static_cast<Wide *>(kept = new Wide);
  delete[] static_cast<int *>(kept = new (std::nothrow) int[25]);
  kept = new double;
  NO_TAIL_CALL();
}

NOINLINE void descend(int depth) {
  if (depth)
    descend(depth - 1);
  free(kept = malloc(1));
  NO_TAIL_CALL();
}

NOINLINE void peak() {
  for (auto &block : plateau)
    block = malloc(100000);
  NO_TAIL_CALL();
}

NOINLINE void late_leak() {
  kept = malloc(777);
  NO_TAIL_CALL();
}
}

int main() {
  truth("main", "Wait time", 0);
  early_leak();
  growing();
  aligned();
  failing();
  objects();
  descend(6000);
  std::thread(peak).join();
  for (auto &block : plateau)
    free(block);
  late_leak();
  expect("early_leak", 10000, 10000, 10000);
  expect("growing", 5500, 1000, 1000);
  expect("aligned", 1920, 0, 0);
  expect("objects", 364, 8, 8);
  expect("descend", 6001, 0, 0);
  expect("peak", 1e7, 0, 1e7);
  expect("late_leak", 777, 777, 0);
}
