// For two ranks: `planted-ranks PROBLEM` has that problem, and with `healthy` after it has not.
#include "burn.h"

#include <mpi.h>
#include <sched.h>
#include <string.h>

static int is_healthy, rank;

NOINLINE static void prepare(void) {
  burn(0.015);
  NO_TAIL_CALL();
}

// Both do the same work, but by turns: each begins only when the other's message has come.
NOINLINE static void send_late(void) {
  for (int step = 0, in, out = 0; step < 10; step++) {
    if (is_healthy) {
      MPI_Request request;
      MPI_Isend(&out, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &request);
      prepare();
      MPI_Recv(&in, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      continue;
    }
    for (int turn = 0; turn < 2; turn++)
      if (turn == rank) {
        prepare();
        MPI_Send(&out, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD);
      } else {
        MPI_Recv(&in, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
  }
}

NOINLINE static void send_pieces(void) {
  enum { COUNT = 80000 };
  static double values[COUNT];
  int length = is_healthy ? COUNT : 1;
  for (int step = 0; step < 20; step++) {
    for (int i = 0; i < COUNT; i += length)
      if (rank)
        MPI_Recv(&values[i], length, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      else
        MPI_Send(&values[i], length, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    burn(0.005);
  }
}

// A scheduler moves unbound threads when it sees fit, so these move themselves.
NOINLINE static void wander(void) {
  cpu_set_t allowed, one;
  int processors[2] = {0}, count = 0;
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (int processor = 0; processor < CPU_SETSIZE && count < 2; processor++)
    if (CPU_ISSET(processor, &allowed))
      processors[count++] = processor;
  for (int step = 0; step < 50; step++) {
    CPU_ZERO(&one);
    CPU_SET(processors[(rank + (is_healthy ? 0 : step)) % 2], &one);
    sched_setaffinity(0, sizeof one, &one);
    burn(0.006);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *problem = argc > 1 ? argv[1] : "";
  is_healthy = argc > 2;
  if (!strcmp(problem, "late"))
    send_late();
  if (!strcmp(problem, "pieces"))
    send_pieces();
  if (!strcmp(problem, "wander"))
    wander();
  return MPI_Finalize();
}
