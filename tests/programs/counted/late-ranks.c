// Ranks that keep others waiting, in the way that the argument names. `guilty` is always the cause.
// Each writes to `rank-N` how long it was guilty, and then when it reached each step's calls.
#include "../burn.h"

#include <mpi.h>
#include <string.h>

// By the clock on the wall, so that ranks which share a processor still differ as they should.
NOINLINE static void pass(double seconds) {
  for (double end = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < end;)
    SPIN(1000);
}

NOINLINE static double guilty(double seconds) {
  double start = seconds_on(CLOCK_MONOTONIC);
  pass(seconds);
  return seconds_on(CLOCK_MONOTONIC) - start;
}

NOINLINE static void innocent(double seconds) {
  pass(seconds * 1.0001);
  NO_TAIL_CALL();
}

// Each rank hands on what the last has sent, so most of them wait for it only through others.
static void relay(MPI_Comm all, int rank, int size) {
  int value = 0;
  if (rank < size - 1)
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE);
  if (rank > 0)
    MPI_Send(&value, 1, MPI_INT, rank - 1, 0, all);
}

// Only rank 0 waits. The others go on, and so spend no more time in MPI than the late one.
static void gather(MPI_Comm all, int rank, int size, int is_collective) {
  int values[size];
  MPI_Request requests[size];
  if (is_collective)
    MPI_Gather(&rank, 1, MPI_INT, values, 1, MPI_INT, 0, all);
  for (int i = 1; !is_collective && rank == 0 && i < size; i++)
    MPI_Irecv(&values[i], 1, MPI_INT, i, 0, all, &requests[i - 1]);
  if (!is_collective && rank == 0)
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not follow the loop above.
    MPI_Waitall(size - 1, requests, MPI_STATUSES_IGNORE);
  else if (!is_collective)
    MPI_Send(&rank, 1, MPI_INT, 0, 0, all);
  if (rank > 0 && rank < size - 1)
    innocent(0.05);
}

static int write_times(int rank, double guilty_seconds, const double *arrivals, int count) {
  char name[32];
  snprintf(name, sizeof name, "rank-%d", rank);
  FILE *file = fopen(name, "w");
  for (int i = -1; file && i < count; i++)
    fprintf(file, "%f\n", i < 0 ? guilty_seconds : arrivals[i]);
  return !file || fclose(file) != 0;
}

int main(int argc, char **argv) {
  int rank, size, value = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm all;
  MPI_Comm_dup(MPI_COMM_WORLD, &all);
  const char *way = argc > 1 ? argv[1] : "";
  int is_fine = !strcmp(way, "fine");
  int n_steps = is_fine ? 5000 : 10;
  double guilty_seconds = 0, arrivals[n_steps];
  for (int step = 0; step < n_steps; step++) {
    if (!is_fine)
      innocent(0.02);
    if (rank == size - 1 && strcmp(way, "balanced") != 0)
      guilty_seconds += guilty(is_fine ? 0.0001 : 0.05);
    arrivals[step] = seconds_on(CLOCK_MONOTONIC);
    if (!strcmp(way, "sender"))
      relay(all, rank, size);
    else if (!strcmp(way, "gather") || !strcmp(way, "collect"))
      gather(all, rank, size, !strcmp(way, "gather"));
    else
      MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, all);
  }
  return MPI_Finalize() || write_times(rank, guilty_seconds, arrivals, n_steps);
}
