// Far more calls than the budget allows, of known kinds and sizes, and then a few slow ones.
#include "../burn.h"

#include <mpi.h>
#include <stdlib.h>

static int rank, peer, n_rounds;
static char out[4096], in[2][4096];

static void expect(const char *function, double calls, double sent, double received) {
  truth(function, "MPI calls", calls);
  truth(function, "MPI bytes sent", sent);
  truth(function, "MPI bytes received", received);
}

// One site sends three sizes in turn, into more room than they need.
NOINLINE static void nonblocking(void) {
  MPI_Request requests[2];
  for (int i = 0; i < n_rounds; i++) {
    MPI_Irecv(in, sizeof *in, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 80 + i % 3 * 20, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  expect(__func__, 3.0 * n_rounds, 100.0 * n_rounds, 100.0 * n_rounds);
}

NOINLINE static void persistent(void) {
  MPI_Request requests[2];
  MPI_Recv_init(in, 64, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, 64, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &requests[1]);
  for (int i = 0; i < n_rounds; i++) {
    MPI_Startall(2, requests);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests.
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  expect(__func__, 2.0 * n_rounds + 4, 64.0 * n_rounds, 64.0 * n_rounds);
}

NOINLINE static void blocking(void) {
  for (int i = 0; i < n_rounds; i++) {
    MPI_Sendrecv(out, 8, MPI_BYTE, peer, 2, in, 99, MPI_BYTE, peer, 2, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  expect(__func__, 2.0 * n_rounds, 16.0 * n_rounds, 8.0 * n_rounds);
}

NOINLINE static void late(void) {
  burn(0.3);
  NO_TAIL_CALL();
}

NOINLINE static void slow(void) {
  for (int i = 0; i < 20; i++) {
    burn(0.002);
    MPI_Sendrecv(out, i, MPI_BYTE, peer, 3, in, 99, MPI_BYTE, peer, 3, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
  if (rank == 1)
    late();
  MPI_Barrier(MPI_COMM_WORLD);
  expect(__func__, 21, 190, 190);
}

int main(int argc, char **argv) {
  int size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  peer = size - 1 - rank;
  n_rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 3;
  nonblocking();
  persistent();
  blocking();
  slow();
  return MPI_Finalize();
}
