#include "interface.h"

#include "../counting/spin-lock.h"

#include <dlfcn.h>
#include <string.h>

SondeMpiInterface sonde_mpi;

typedef struct {
  int source, tag, error, is_cancelled;
  size_t bytes;
} OpenMpiStatus;

typedef struct {
  unsigned low_bytes, high_bytes_and_cancelled;
  int source, tag, error;
} MpichStatus;

static const SondeMpiInterface open_mpi = {sizeof(void *), sizeof(OpenMpiStatus), .proc_null = -2,
                                           .root = -4,     .cartesian = 1,        .graph = 2,
                                           .in_place = 1,  .status_ignore = 0};
static const SondeMpiInterface mpich = {sizeof(int),         sizeof(MpichStatus),
                                        .proc_null = -1,     .root = -3,
                                        .cartesian = 2,      .graph = 1,
                                        .in_place = -1,      .status_ignore = 1,
                                        .world = 0x44000000, .comm_null = 0x04000000,
                                        .no_op = 0x5800000e};

// MPICH can also be built with the interface of the MPI standard, under another name.
static bool is_mpich(const void *function) {
  static char version[8192];
  int (*get_version)(char *, int *) = sonde_find_symbol_near(function, "PMPI_Get_library_version");
  Dl_info library;
  return get_version && dladdr(get_version, &library) && !strstr(library.dli_fname, "mpi_abi") &&
         get_version(version, &(int){0}) == 0 &&
         (strstr(version, "MPICH") || strstr(version, "Intel(R) MPI"));
}

// A program may have its own copy of one of Open MPI's objects, which is then the only one in use.
static SondeMpiHandle find_object(const void *function, const char *name) {
  void *object = dlsym(RTLD_DEFAULT, name);

  return (SondeMpiHandle)(object ? object : sonde_find_symbol_near(function, name));
}

static bool load(SondeMpiInterface *self, const void *function) {
  if (sonde_find_symbol_near(function, "ompi_mpi_comm_world")) {
    *self = open_mpi;
    self->world = find_object(function, "ompi_mpi_comm_world");
    self->comm_null = find_object(function, "ompi_mpi_comm_null");
    self->no_op = find_object(function, "ompi_mpi_op_no_op");
  } else if (is_mpich(function)) {
    *self = mpich;
  } else {
    return false;
  }
#define LOAD(member, name) (self->member = sonde_find_symbol_near(function, "PMPI_" #name))
  return LOAD(initialized, Initialized) && LOAD(type_size_x, Type_size_x) &&
         LOAD(comm_test_inter, Comm_test_inter) && LOAD(comm_rank, Comm_rank) &&
         LOAD(comm_size, Comm_size) && LOAD(comm_remote_size, Comm_remote_size) &&
         LOAD(comm_group, Comm_group) && LOAD(comm_remote_group, Comm_remote_group) &&
         LOAD(win_get_group, Win_get_group) && LOAD(group_translate_ranks, Group_translate_ranks) &&
         LOAD(group_free, Group_free) && LOAD(topo_test, Topo_test) &&
         LOAD(cartdim_get, Cartdim_get) && LOAD(graph_neighbors_count, Graph_neighbors_count) &&
         LOAD(dist_graph_neighbors_count, Dist_graph_neighbors_count);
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

SondeMpiStatus sonde_mpi_read_status(SondeWord array, size_t index) {
  if (sonde_mpi.status_bytes == sizeof(OpenMpiStatus)) {
    const OpenMpiStatus *status = (const OpenMpiStatus *)array + index;
    return (SondeMpiStatus){status->is_cancelled ? -1 : status->source, status->tag,
                            (int64_t)status->bytes};
  }
  const MpichStatus *status = (const MpichStatus *)array + index;
  return (SondeMpiStatus){status->high_bytes_and_cancelled & 1 ? -1 : status->source, status->tag,
                          (int64_t)(status->high_bytes_and_cancelled >> 1) << 32 |
                              status->low_bytes};
}

int64_t sonde_mpi_measure(int64_t count, SondeMpiHandle type) {
  int64_t bytes = 0;
  return count > 0 && sonde_mpi.type_size_x(type, &bytes) == 0 && bytes > 0 ? count * bytes : 0;
}
