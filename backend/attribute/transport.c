// MPI ends the whole job at any error, so none is checked here.
#include "transport.h"

#include <mpi.h>
#include <unistd.h>

static void join(int *rank, int *size) {
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
}

static void leave(void) {
  MPI_Finalize();
}

// MPI would spin, and take the processor from a member that has work.
static void rest_until_done(MPI_Request request) {
  enum { QUICK_TRIES = 1000, REST_US = 200 };
  for (int is_done = 0, tries = 0; !is_done; tries += tries < QUICK_TRIES) {
    MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
    if (!is_done && tries == QUICK_TRIES)
      usleep(REST_US);
  }
}

static void broadcast(void *bytes, int count, int rank) {
  MPI_Request request;
  MPI_Ibcast(bytes, count, MPI_BYTE, rank, MPI_COMM_WORLD, &request);
  rest_until_done(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// A synchronous send keeps replies from piling up at the lead.
static void send_bytes(void *bytes, int count, int rank) {
  MPI_Request request;
  MPI_Issend(bytes, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
  rest_until_done(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_bytes(void *bytes, int count, int rank) {
  MPI_Request request;
  MPI_Irecv(bytes, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
  rest_until_done(request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

const SondeTransport sonde_transport = {join, leave, broadcast, send_bytes, receive_bytes};
