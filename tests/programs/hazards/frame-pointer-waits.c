// Blocks in frames that only the frame pointer can unwind, over a stack full of stale calls.
#include "hazard.h"

// Asking for its frame's address makes a function keep a frame pointer.
#define KEEP_FRAME_POINTER() __asm__ volatile("" : : "r"(__builtin_frame_address(0)))

NOINLINE static void litter(int depth) {
  KEEP_FRAME_POINTER();
  if (depth)
    litter(depth - 1);
  NO_TAIL_CALL();
}

NOINLINE static void by_pointer(int) {
  KEEP_FRAME_POINTER();
  volatile char uninitialised[2000];
  usleep(300000);
  uninitialised[0] = 0;
  (void)uninitialised;
}

NOINLINE static void with_array(int size) {
  volatile char uninitialised[size];
  usleep(300000);
  uninitialised[0] = 0;
  (void)uninitialised;
}

int main(int argc, char **) {
  void (*volatile sleeper)(int) = by_pointer;
  double start = blocked_seconds();
  litter(500);
  sleeper(0);
  with_array(argc * 3000);
  truth("main", "Wait time", blocked_seconds() - start);
  truth("litter", "Wait time", 0);
}
