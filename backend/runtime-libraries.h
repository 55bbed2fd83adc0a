// Knows the libraries of parallel runtimes by the names of their files.
#pragma once

#include <glib.h>

typedef enum {
  SONDE_RUNTIME_NONE,
  SONDE_RUNTIME_MPI,
  SONDE_RUNTIME_OPENMP,
  SONDE_RUNTIME_CUDA
} SondeRuntime;

SondeRuntime sonde_find_runtime(const char *path);

// Whether a function without source may be one of CUDA's runtime, which is mostly linked
// statically.
gboolean sonde_is_cuda_function(const char *name);

// Time in OpenMP's runtime is shown in functions whose names begin so.
#define SONDE_OPENMP_PREFIX "<OpenMP "
