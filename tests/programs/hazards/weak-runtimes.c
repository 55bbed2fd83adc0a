// It asks by weak references whether it has MPI and OpenMP.
#include "hazard.h"

__attribute__((weak)) int MPI_Init(int *, char ***), PMPI_Barrier(int);
__attribute__((weak)) void GOMP_barrier(void), omp_set_lock(void *);
static void *const volatile kept = omp_set_lock;

int main(void) {
  printf("%d %d %d %d\n", !MPI_Init, !PMPI_Barrier, !GOMP_barrier, !kept);
  work(0.1);
}
