// An OpenMP program of which a third is serial, and the rest is work for two threads.
#include "burn.h"

NOINLINE static double alone(void) {
  return burn(0.1) + 1;
}

int main(void) {
  double sum = alone();
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 2; i++)
    sum += burn(0.1);
  return sum < 0;
}
