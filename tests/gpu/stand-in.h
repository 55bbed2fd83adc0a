// Stands in for CUDA's driver and for CUPTI, by replaying callbacks.csv and activities.csv of the
// working folder. The two beside this file are what an H100 delivered under CUPTI 13.0.
//
// STAND_IN_FAULT may be "no-device", "no-subscription", or "drops" for losing the last 7 records.
#pragma once

#include <stdint.h>

// When the next call of the runtime is due, on CLOCK_MONOTONIC, and its name, or "" after the last.
uint64_t stand_in_peek(const char **name);

// Each replays that call, with the driver's calls before it and inside it.
void cudaMalloc(void);
void cudaMemcpy(void);
void cudaLaunchKernel(void);
void cudaStreamSynchronize(void);
