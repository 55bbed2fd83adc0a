// Communicators and windows. Ranks agree on a communicator's id without a message between them,
// as some of them may not be measured. Each handle must be one that MPI has just accepted.
#pragma once

#include "interface.h"

typedef struct {
  SondeMpiHandle handle;
  uint64_t id;
  uint32_t serial;   // Tells it from an earlier one with its handle.
  int rank, n_peers; // The peers are the other group, if there are two.
  bool is_inter, is_window, is_announced;
  uint64_t n_children;
} SondeMpiGroup;

SondeMpiGroup sonde_mpi_get_comm(SondeMpiHandle comm);
SondeMpiGroup sonde_mpi_get_window(SondeMpiHandle window);

// All zero where it has been freed since.
SondeMpiGroup sonde_mpi_recall_comm(SondeMpiHandle comm, uint32_t serial);

// Every rank of `parent` calls it, even one that has got no `child`.
void sonde_mpi_add_child(SondeMpiHandle parent, SondeMpiHandle child);
void sonde_mpi_forget_group(SondeMpiHandle handle);

// True the first time for each.
bool sonde_mpi_claim_announcement(const SondeMpiGroup *group);

// A peer's rank in MPI_COMM_WORLD plus one, or 0 if it has none.
uint32_t sonde_mpi_find_peer(const SondeMpiGroup *group, int rank);

// How many a neighbourhood collective sends to.
int sonde_mpi_count_neighbours(const SondeMpiGroup *group);
