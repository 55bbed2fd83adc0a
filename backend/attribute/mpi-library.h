// Finds the MPI library that goes with the launcher of this process.
#pragma once

#include "record/format/mpi-abi.h"

#include <glib.h>

typedef struct {
  void *handle; // Of dlopen.
  SondeMpiAbi abi;
} SondeMpiLibrary;

// Looks beside the launcher's daemon, beside the `mpiexec` on the PATH, and where the loader looks.
gboolean sonde_mpi_library_open(SondeMpiLibrary *library, GError **error);
