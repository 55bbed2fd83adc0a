// Opens empty parallel regions of two threads. Prints the mean time of one.
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

int main(void) {
  enum { COUNT = 300000 };
  double start = now();
  for (int i = 0; i < COUNT; i++) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
  }
  printf("region_us=%.4f\n", (now() - start) / COUNT);
  return 0;
}
