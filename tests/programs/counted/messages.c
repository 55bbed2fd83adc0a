// Known traffic of every kind, each in a function of its own, on three ranks or more.
#include "../burn.h"

#include <mpi.h>
#include <stdlib.h>

static int rank, size, left, right;
static double out[4096], in[4096];

static void expect(const char *function, int calls, int sent, int received) {
  truth(function, "MPI calls", calls);
  truth(function, "MPI bytes sent", sent);
  truth(function, "MPI bytes received", received);
}

// The receive has more room than the message needs.
NOINLINE static void blocking(void) {
  if (rank == 0)
    MPI_Ssend(out, 100, MPI_DOUBLE, 1, 7, MPI_COMM_WORLD);
  if (rank == 1)
    MPI_Recv(in, 4096, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Status status;
  MPI_Sendrecv(out, 3, MPI_INT, right, 1, in, 9, MPI_INT, left, 1, MPI_COMM_WORLD, &status);
  if (status.MPI_SOURCE != left)
    abort();
  MPI_Sendrecv(out, 3, MPI_INT, MPI_PROC_NULL, 1, in, 9, MPI_INT, MPI_PROC_NULL, 1, MPI_COMM_WORLD,
               &status);
  expect(__func__, 2 + (rank < 2), 12 + (rank == 0) * 800, 12 + (rank == 1) * 800);
}

NOINLINE static void nonblocking(void) {
  enum { COUNT = 200 };
  MPI_Request requests[2 * COUNT];
  int indices[2 * COUNT], calls = 0;
  for (int way = 0; way < 3; way++) {
    for (int i = 0; i < COUNT; i++) {
      MPI_Irecv(in + i, 2, MPI_FLOAT, MPI_ANY_SOURCE, i, MPI_COMM_WORLD, &requests[i]);
      MPI_Isend(out, 1, MPI_FLOAT, right, i, MPI_COMM_WORLD, &requests[COUNT + i]);
    }
    calls += 2 * COUNT;
    for (int done = 0, count = 0; done < 2 * COUNT; done += count, calls++)
      if (way == 0)
        MPI_Waitsome(2 * COUNT, requests, &count, indices, MPI_STATUSES_IGNORE);
      else if (way == 1)
        MPI_Testany(2 * COUNT, requests, indices, &count, MPI_STATUS_IGNORE);
      else
        MPI_Waitall(count = 2 * COUNT, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Irecv(in, 1, MPI_INT, left, 999, MPI_COMM_WORLD, requests);
  MPI_Cancel(requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  expect(__func__, calls + 3, 3 * COUNT * 4, 3 * COUNT * 4);
}

NOINLINE static void persistent(void) {
  MPI_Request requests[2];
  MPI_Datatype strided;
  MPI_Type_vector(5, 2, 10, MPI_DOUBLE, &strided);
  MPI_Type_commit(&strided);
  MPI_Recv_init(in, 2, strided, left, 3, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, 2, strided, right, 3, MPI_COMM_WORLD, &requests[1]);
  MPI_Type_free(&strided);
  for (int i = 0; i < 10; i++) {
    MPI_Startall(2, requests);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests.
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  expect(__func__, 25, 1600, 1600);
}

// MPICH leaves the status of these as it finds it.
NOINLINE static void nonblocking_exchange(void) {
#if MPI_VERSION >= 4
  MPI_Request requests[2];
  MPI_Isendrecv(out, 5, MPI_INT, right, 4, in, 5, MPI_INT, left, 4, MPI_COMM_WORLD, requests);
  MPI_Isendrecv_replace(in + 9, 3, MPI_DOUBLE, right, 5, left, 5, MPI_COMM_WORLD, requests + 1);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  expect(__func__, 3, 44, 44);
#endif
}

NOINLINE static void matched(void) {
  MPI_Request request;
  MPI_Message message;
  MPI_Isend(out, 11, MPI_CHAR, right, 0, MPI_COMM_WORLD, &request);
  MPI_Mprobe(left, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 11, MPI_CHAR, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect(__func__, 4, 11, 11);
}

// Where MPI ignores an argument, it gets one that Sonde must not look at.
NOINLINE static void collective(void) {
  int counts[size], places[size], sum = 0;
  for (int i = 0; i < size; i++) {
    places[i] = sum;
    sum += counts[i] = i + 1;
  }
  MPI_Request request;
  MPI_Bcast(out, 10, MPI_DOUBLE, 1, MPI_COMM_WORLD);
  MPI_Iallreduce(MPI_IN_PLACE, in, 4, MPI_INT, MPI_BOR, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allgatherv(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, MPI_COMM_WORLD);
  MPI_Scatterv(out, rank ? NULL : counts, places, rank ? MPI_DATATYPE_NULL : MPI_INT, in, rank + 1,
               MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Alltoall(out, 2, MPI_SHORT, in, 2, MPI_SHORT, MPI_COMM_WORLD);
  MPI_Comm ring;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &(int){1}, 0, &ring);
  MPI_Neighbor_alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, ring);
  MPI_Comm_free(&ring);
  expect(__func__, 9,
         (rank == 1) * 80 + 16 + 4 * (rank + 1) + (rank == 0) * 4 * sum + 4 * size + 16, 0);
}

// 1,000 bytes go from the last rank to rank 0, and 2,000 from rank 1 to rank 0.
NOINLINE static void other_communicators(void) {
  MPI_Comm reversed, half, across;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  if (rank == size - 1)
    MPI_Send(out, 1000, MPI_BYTE, size - 1, 0, reversed);
  if (rank == 0)
    MPI_Recv(in, 1000, MPI_BYTE, 0, 0, reversed, MPI_STATUS_IGNORE);
  MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 5, &across);
  if (rank == 1)
    MPI_Send(out, 2000, MPI_BYTE, 0, 0, across);
  if (rank == 0)
    MPI_Recv(in, 2000, MPI_BYTE, MPI_ANY_SOURCE, 0, across, MPI_STATUS_IGNORE);
  MPI_Bcast(out, 5, MPI_BYTE, rank ? 0 : MPI_ROOT, across);
  expect(__func__, 4 + (rank == 0) * 2 + (rank == 1) + (rank == size - 1),
         (rank == size - 1) * 1000 + (rank == 1) * 2000 + (rank == 0) * 5, (rank == 0) * 3000);
}

NOINLINE static void one_sided(void) {
  MPI_Win window;
  double *memory;
  MPI_Win_allocate(800, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 6, MPI_DOUBLE, right, 0, 6, MPI_DOUBLE, window);
  MPI_Get(in, 7, MPI_DOUBLE, left, 10, 7, MPI_DOUBLE, window);
  MPI_Accumulate(out, 1, MPI_DOUBLE, right, 20, 1, MPI_DOUBLE, MPI_SUM, window);
  MPI_Fetch_and_op(NULL, in + 9, MPI_DOUBLE, left, 30, MPI_NO_OP, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  expect(__func__, 8, 56, 64);
}

NOINLINE static void shared_file(void) {
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                &file);
  MPI_File_write_at_all(file, rank * 8000L, out, 1000, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_File_read_at(file, size * 8000L - 80, in, 1000, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  NO_TAIL_CALL();
}

int main(int argc, char **argv) {
  // A launcher may cut the ranks' lines into each other.
  if (!freopen("facts", "a", stdout))
    abort();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  void (*const volatile phases[])(void) = {
      blocking,   nonblocking, nonblocking_exchange, persistent,
      matched,    collective,  other_communicators,  one_sided,
      shared_file};
  for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
    phases[i]();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  truth("shared_file", "Bytes written", 8000);
  truth("shared_file", "Bytes read", 80);
  return MPI_Finalize();
}
