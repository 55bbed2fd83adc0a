#include "interface.h"

#include "../counting/spin-lock.h"

SondeMpiInterface sonde_mpi;

static bool load(SondeMpiInterface *self, const void *function) {
  if (!sonde_mpi_abi_identify(&self->abi, sonde_find_symbol_near, function))
    return false;
#define LOAD(member, name) (self->member = sonde_find_symbol_near(function, "PMPI_" #name))
  return LOAD(initialized, Initialized) && LOAD(type_size_x, Type_size_x) &&
         LOAD(comm_test_inter, Comm_test_inter) && LOAD(comm_rank, Comm_rank) &&
         LOAD(comm_size, Comm_size) && LOAD(comm_remote_size, Comm_remote_size) &&
         LOAD(comm_group, Comm_group) && LOAD(comm_remote_group, Comm_remote_group) &&
         LOAD(win_get_group, Win_get_group) && LOAD(group_translate_ranks, Group_translate_ranks) &&
         LOAD(group_free, Group_free) && LOAD(topo_test, Topo_test) &&
         LOAD(cartdim_get, Cartdim_get) && LOAD(graph_neighbors_count, Graph_neighbors_count) &&
         LOAD(dist_graph_neighbors_count, Dist_graph_neighbors_count) &&
         LOAD(get_elements_x, Get_elements_x) && LOAD(test_cancelled, Test_cancelled);
}

bool sonde_mpi_knows(const void *function) {
  static atomic_bool lock, is_loaded;
  SondeMpiInterface found;
  if (!is_loaded && load(&found, function)) {
    sonde_lock(&lock);
    if (!is_loaded)
      sonde_mpi = found;
    is_loaded = true;
    sonde_unlock(&lock);
  }
  return is_loaded && sonde_find_symbol_near(function, "PMPI_Type_size_x") == sonde_mpi.type_size_x;
}

// The standard leaves it to the library where the rest lies.
static SondeMpiStatus read_standard_status(const SondeStandardStatus *status) {
  int is_cancelled = false;
  int64_t bytes = 0;
  sonde_mpi.test_cancelled(status, &is_cancelled);
  sonde_mpi.get_elements_x(status, sonde_mpi.abi.byte, &bytes);
  return (SondeMpiStatus){is_cancelled ? -1 : status->source, status->tag, bytes};
}

SondeMpiStatus sonde_mpi_read_status(SondeWord array, size_t index) {
  if (sonde_mpi.abi.kind == SONDE_ABI_STANDARD)
    return read_standard_status((const SondeStandardStatus *)array + index);
  if (sonde_mpi.abi.kind == SONDE_ABI_OPEN_MPI) {
    const SondeOpenMpiStatus *status = (const SondeOpenMpiStatus *)array + index;
    return (SondeMpiStatus){status->is_cancelled ? -1 : status->source, status->tag,
                            (int64_t)status->bytes};
  }
  const SondeMpichStatus *status = (const SondeMpichStatus *)array + index;
  return (SondeMpiStatus){status->high_bytes_and_cancelled & 1 ? -1 : status->source, status->tag,
                          (int64_t)(status->high_bytes_and_cancelled >> 1) << 32 |
                              status->low_bytes};
}

int64_t sonde_mpi_measure(int64_t count, SondeMpiHandle type) {
  int64_t bytes = 0;
  return count > 0 && sonde_mpi.type_size_x(type, &bytes) == 0 && bytes > 0 ? count * bytes : 0;
}
