// The exit statuses of the program that tries CUDA. It prints the library's own word on a failure.
#pragma once

enum {
  SONDE_GPU_USABLE,
  SONDE_GPU_NO_DRIVER,
  SONDE_GPU_NO_DEVICE,
  SONDE_GPU_NO_CUPTI,
  SONDE_GPU_CUPTI_REFUSES
};

// In the module. Starts CUPTI as a recording would, and returns one of those with that word.
int sonde_gpu_try_cupti(const char **word);
