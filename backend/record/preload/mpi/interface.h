// The process's MPI: its binary interface, and the functions that the wrappers call.
#pragma once

#include "../../format/mpi-abi.h"
#include "../counting/binding.h"

typedef struct {
  SondeMpiAbi abi;
  int (*initialized)(int *answer);
  int (*type_size_x)(SondeMpiHandle type, int64_t *bytes);
  int (*comm_test_inter)(SondeMpiHandle comm, int *answer);
  int (*comm_rank)(SondeMpiHandle comm, int *rank);
  int (*comm_size)(SondeMpiHandle comm, int *size);
  int (*comm_remote_size)(SondeMpiHandle comm, int *size);
  int (*comm_group)(SondeMpiHandle comm, SondeMpiHandle *group);
  int (*comm_remote_group)(SondeMpiHandle comm, SondeMpiHandle *group);
  int (*win_get_group)(SondeMpiHandle window, SondeMpiHandle *group);
  int (*group_translate_ranks)(SondeMpiHandle from, int count, const int *ranks, SondeMpiHandle to,
                               int *results);
  int (*group_free)(SondeMpiHandle *group);
  int (*topo_test)(SondeMpiHandle comm, int *kind);
  int (*cartdim_get)(SondeMpiHandle comm, int *count);
  int (*graph_neighbors_count)(SondeMpiHandle comm, int rank, int *count);
  int (*dist_graph_neighbors_count)(SondeMpiHandle comm, int *n_in, int *n_out, int *is_weighted);
  int (*get_elements_x)(const void *status, SondeMpiHandle type, int64_t *count);
  int (*test_cancelled)(const void *status, int *answer);
} SondeMpiInterface;

// Valid once a function has been found to be known.
extern SondeMpiInterface sonde_mpi;

// Whether a function belongs to the process's first MPI with a known interface.
bool sonde_mpi_knows(const void *function);

// An argument that is a handle. MPICH's fill only half of their word.
static inline SondeMpiHandle sonde_mpi_to_handle(SondeWord word) {
  return sonde_mpi.abi.handle_bytes == sizeof(int) ? (SondeWord)(unsigned)word : word;
}

static inline SondeMpiHandle sonde_mpi_read_handle(SondeWord array, size_t index) {
  return sonde_mpi.abi.handle_bytes == sizeof(int) ? (SondeWord)((const unsigned *)array)[index]
                                                   : ((const SondeWord *)array)[index];
}

typedef struct {
  int source, tag; // The source is negative where no message came.
  int64_t bytes;
} SondeMpiStatus;

SondeMpiStatus sonde_mpi_read_status(SondeWord array, size_t index);

// The type is looked at only if the count is above 0.
int64_t sonde_mpi_measure(int64_t count, SondeMpiHandle type);
