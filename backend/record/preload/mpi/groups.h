// Communicators and windows. Ranks agree on a communicator's id without a message between them,
// as some of them may not be measured. Each handle must be one that MPI has just accepted.
#pragma once

#include "interface.h"

typedef struct {
  SondeMpiHandle handle;
  uint64_t id;
  uint32_t serial;   // Tells it from an earlier one with its handle.
  int rank, n_peers; // The peers are the other group, if there are two.
  bool is_inter, is_window;
  uint64_t n_collectives, n_children;
} SondeMpiGroup;

SondeMpiGroup sonde_mpi_get_comm(SondeMpiHandle comm);
SondeMpiGroup sonde_mpi_get_window(SondeMpiHandle window);

// All zero where it has been freed since.
SondeMpiGroup sonde_mpi_recall_comm(SondeMpiHandle comm, uint32_t serial);

// Counts more collectives, in `group` too.
void sonde_mpi_count_collectives(SondeMpiGroup *group, uint32_t count);

// A collective of the parent's has made it.
void sonde_mpi_add_child(const SondeMpiGroup *parent, SondeMpiHandle child);
void sonde_mpi_forget_group(SondeMpiHandle handle);

// A peer's rank in MPI_COMM_WORLD plus one, or 0 if it has none.
uint32_t sonde_mpi_find_peer(const SondeMpiGroup *group, int rank);

// How many a neighbourhood collective sends to.
int sonde_mpi_count_neighbours(const SondeMpiGroup *group);
