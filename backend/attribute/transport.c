#include "transport.h"

#include "mpi-library.h"

#include <dlfcn.h>
#include <unistd.h>

typedef int Transfer(void *bytes, int count, SondeMpiHandle type, int rank, int tag,
                     SondeMpiHandle comm, SondeMpiHandle *request);

// A process starts MPI once.
static SondeMpiLibrary mpi;

#define FUNCTION(name, ...) ((int (*)(__VA_ARGS__))dlsym(mpi.handle, "PMPI_" #name))

gboolean sonde_transport_join(int *rank, int *size, GError **error) {
  if (!sonde_mpi_library_open(&mpi, error))
    return FALSE;
  FUNCTION(Init_thread, int *, char ***, int, int *)
  (NULL, NULL, mpi.abi.thread_funneled, &(int){0});
  FUNCTION(Comm_rank, SondeMpiHandle, int *)(mpi.abi.world, rank);
  FUNCTION(Comm_size, SondeMpiHandle, int *)(mpi.abi.world, size);
  return TRUE;
}

void sonde_transport_leave(void) {
  FUNCTION(Finalize, void)();
}

// MPI would spin, and take the processor from a member that has work.
static void complete(SondeMpiHandle request) {
  enum { QUICK_TRIES = 1000, REST_US = 200 };
  int (*test)(SondeMpiHandle *, int *, intptr_t) = dlsym(mpi.handle, "PMPI_Test");
  for (int is_done = 0, tries = 0; !is_done; tries += tries < QUICK_TRIES) {
    test(&request, &is_done, mpi.abi.status_ignore);
    if (!is_done && tries == QUICK_TRIES)
      usleep(REST_US);
  }
}

void sonde_transport_broadcast(void *bytes, int count, int rank) {
  SondeMpiHandle request = 0;
  int (*start)(void *, int, SondeMpiHandle, int, SondeMpiHandle, SondeMpiHandle *) =
      dlsym(mpi.handle, "PMPI_Ibcast");
  start(bytes, count, mpi.abi.byte, rank, mpi.abi.world, &request);
  complete(request);
}

static void transfer(const char *function, void *bytes, int count, int rank) {
  SondeMpiHandle request = 0;
  ((Transfer *)dlsym(mpi.handle, function))(bytes, count, mpi.abi.byte, rank, 0, mpi.abi.world,
                                            &request);
  complete(request);
}

// A synchronous send keeps replies from piling up at the lead.
void sonde_transport_send(void *bytes, int count, int rank) {
  transfer("PMPI_Issend", bytes, count, rank);
}

void sonde_transport_receive(void *bytes, int count, int rank) {
  transfer("PMPI_Irecv", bytes, count, rank);
}
