// The exit statuses of the program that tries CUDA. It prints the library's own word on a failure.
#pragma once

enum { SONDE_GPU_USABLE, SONDE_GPU_NO_DRIVER, SONDE_GPU_NO_DEVICE, SONDE_GPU_NO_CUPTI };

// In the module. Returns NULL, or why CUPTI cannot be loaded.
const char *sonde_gpu_try_cupti(void);
