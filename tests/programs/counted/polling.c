// Rank 0 tests far more often than is timed exactly, for messages that come now and then.
#include <mpi.h>
#include <stdio.h>

enum { N_MESSAGES = 20, BYTES = 1000, TESTS_BEFORE_EACH = 30000 };

static long n_calls;

__attribute__((noinline)) static void await_message(void) {
  char buffer[BYTES];
  MPI_Request requests[2] = {MPI_REQUEST_NULL};
  MPI_Irecv(buffer, BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[1]);
  int index, is_done = 0;
  for (int i = 0; !is_done; i++, n_calls++) {
    if (i == TESTS_BEFORE_EACH)
      MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Testany(2, requests, &index, &is_done, MPI_STATUS_IGNORE);
  }
  n_calls += 2; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait.
}

int main(int argc, char **argv) {
  static char buffer[BYTES];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < N_MESSAGES; i++)
    if (rank == 0) {
      await_message();
    } else {
      MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Send(buffer, BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
  if (rank == 0)
    printf("truth\tawait_message\tMPI calls\t%ld\ntruth\tawait_message\tMPI bytes received\t%d\n",
           n_calls, N_MESSAGES * BYTES);
  MPI_Finalize();
}
