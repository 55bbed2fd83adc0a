// Whether a GPU can be measured here.
#pragma once

#include <glib.h>

#define SONDE_GPU_INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

// Names the cause and the remedy where it cannot.
gboolean sonde_gpu_check(GError **error);
