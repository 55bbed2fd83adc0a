// The binary interfaces of MPI: Open MPI's, MPICH's and that of the standard. They are described
// here and not taken from mpi.h, so that one build serves all, and needs none. No GLib: the preload
// uses this too.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef intptr_t SondeMpiHandle;

typedef enum { SONDE_ABI_OPEN_MPI, SONDE_ABI_MPICH, SONDE_ABI_STANDARD } SondeMpiAbiKind;

typedef struct {
  SondeMpiAbiKind kind;
  size_t handle_bytes, status_bytes;
  int proc_null, root, thread_funneled;
  int cartesian, graph; // Kinds of topology.
  intptr_t in_place, status_ignore;
  SondeMpiHandle world, comm_null, no_op, byte;
} SondeMpiAbi;

enum { SONDE_MPI_STATUS_WORDS = 4 }; // Room for any's.

typedef struct {
  int source, tag, error, is_cancelled;
  size_t bytes;
} SondeOpenMpiStatus;

typedef struct {
  unsigned low_bytes, high_bytes_and_cancelled;
  int source, tag, error;
} SondeMpichStatus;

typedef struct {
  int source, tag, error, internal[5];
} SondeStandardStatus;

typedef void *SondeSymbolFinder(const void *library, const char *name);

// Asks the library itself, which need not have been initialised. False for any other interface.
bool sonde_mpi_abi_identify(SondeMpiAbi *abi, SondeSymbolFinder *find, const void *library);
