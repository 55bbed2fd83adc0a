// MPI-IO. Its bytes are counted here, and not again in the system calls that MPI makes for them.
#include "mpi-call.h"

#include "../counting/map.h"
#include "../counting/spin-lock.h"
#include "../io/file-names.h"

#include <limits.h>
#include <stdlib.h>

static atomic_bool lock;
static SondeMap names = {1}; // By handle, which is a pointer in both interfaces.

// A name may begin with that of a file system, as in "lustre:data".
__attribute__((noinline)) static uint32_t name_file(const char *given) {
  char path[PATH_MAX];
  const char *colon = strchr(given, ':');
  return sonde_file_name_add(realpath(given, path) || (colon && realpath(colon + 1, path)) ? path
                                                                                           : given);
}

static uint32_t find_file(const SondeMpiCall *call, SondeWord handle) {
  uint32_t name = call->row->name ? name_file((const char *)call->arguments[call->row->name]) : 0;
  sonde_lock(&lock);
  uint64_t *known = handle ? sonde_map_add(&names, handle) : NULL;
  if (known && call->row->name)
    *known = name;
  name = known ? *known : 0;
  sonde_unlock(&lock);
  return name;
}

void sonde_mpi_use_file(SondeMpiCall *call) {
  const SondeMpiRow *row = call->row;
  const SondeWord *place =
      row->result ? (const SondeWord *)call->arguments[row->result] : &call->arguments[row->file];
  SondeWord closed = place && !row->name ? *place : 0;
  uint64_t status[SONDE_MPI_STATUS_WORDS] = {0};
  if (!sonde_mpi_pass_on_with_status(call, status) || !sonde_process.settings.counts_io || !place)
    return;
  // A read may end early at the end of the file.
  int64_t bytes = row->status  ? sonde_mpi_read_status(call->arguments[row->status], 0).bytes
                  : row->count ? sonde_mpi_get_bytes(call)
                               : -1;
  SondeCall as_io = call->base;
  sonde_call_count(&as_io, row->kind, find_file(call, row->name ? *place : closed), bytes);
}
