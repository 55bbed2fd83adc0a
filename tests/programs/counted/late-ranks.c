// Ranks that keep others waiting, in the way that the argument names. `guilty` is always the cause.
#include "../burn.h"

#include <mpi.h>
#include <string.h>

// By the clock on the wall, so that ranks which share a processor still differ as they should.
NOINLINE static void pass(double seconds) {
  for (double end = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < end;)
    SPIN(1000);
}

NOINLINE static void guilty(double seconds) {
  pass(seconds);
  NO_TAIL_CALL();
}

NOINLINE static void innocent(double seconds) {
  pass(seconds * 1.0001);
  NO_TAIL_CALL();
}

int main(int argc, char **argv) {
  int rank, size, value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm all;
  MPI_Comm_dup(MPI_COMM_WORLD, &all);
  const char *way = argc > 1 ? argv[1] : "";
  int is_last = rank == size - 1, is_fine = !strcmp(way, "fine");
  for (int step = 0; step < (is_fine ? 5000 : 10); step++) {
    if (!is_fine)
      innocent(0.02);
    if (is_last && strcmp(way, "balanced") != 0)
      guilty(is_fine ? 0.0001 : 0.05);
    // Each rank hands on what the last has sent, so most of them wait for it only through others.
    if (!strcmp(way, "sender") && !is_last)
      MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE);
    if (!strcmp(way, "sender") && rank > 0)
      MPI_Send(&value, 1, MPI_INT, rank - 1, 0, all);
    if (strcmp(way, "sender") != 0)
      MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, all);
  }
  return MPI_Finalize();
}
