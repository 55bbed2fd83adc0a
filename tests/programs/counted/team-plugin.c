// A library that checks its OpenMP runtime, first in its constructor, where the loader is locked.
// Built with ENTRY as `main`, it loads the libraries that it is given, each for itself.
#include <dlfcn.h>
#include <stdio.h>

#ifdef _OPENMP
#include <omp.h>

__attribute__((constructor)) void ENTRY(void) {
  int seen = 0;
#pragma omp parallel num_threads(3) reduction(| : seen)
  {
#pragma omp critical
    seen |= 1 << omp_get_thread_num();
#pragma omp barrier
  }
  printf("%d\n", seen);
}
#else
int ENTRY(int argc, char **argv) {
  void (*entries[8])(void) = {0};
  for (int i = 1; i < argc && i < 8; i++)
    entries[i] = dlsym(dlopen(argv[i], RTLD_NOW | (i == 2 ? RTLD_GLOBAL : RTLD_LOCAL)), "entry");
  for (int i = 1; i < argc && i < 8; i++)
    entries[i]();
  printf("%s\n", dlsym(RTLD_DEFAULT, "MPI_Init") ? "has MPI" : "has no MPI");
  return 0;
}
#endif
