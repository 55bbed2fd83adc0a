// Two ranks send each other 8 bytes in turn. Prints the median time of one MPI call.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_BATCHES = 200 };

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

__attribute__((noinline)) static void play(int rank, long rounds) {
  double ball = 0;
  for (long i = 0; i < rounds; i++) {
    if (rank == 0)
      MPI_Send(&ball, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
      MPI_Send(&ball, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long rounds = (argc > 1 ? strtol(argv[1], NULL, 10) : 200000) / N_BATCHES;
  double seconds[N_BATCHES];
  for (int batch = 0; batch < N_BATCHES; batch++) {
    double start = MPI_Wtime();
    play(rank, rounds);
    seconds[batch] = MPI_Wtime() - start;
  }
  qsort(seconds, N_BATCHES, sizeof *seconds, compare);
  // A round is four calls in a row: each send, and the end of each receive.
  if (rank == 0)
    printf("call_us=%.4f\n", seconds[N_BATCHES / 2] / (double)rounds / 4 * 1e6);
  return MPI_Finalize();
}
