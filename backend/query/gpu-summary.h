// What the GPUs of a selection did, by name, the dearest first. Filters do not change it.
#pragma once

#include "costs.h"
#include "listing.h"

// Both lists begin with these. The share is of all GPU time.
enum { SONDE_GPU_NAME, SONDE_GPU_SHARE, SONDE_GPU_TIME, SONDE_GPU_COUNT, SONDE_GPU_MEAN };

SondeListing *sonde_list_kernels(const SondeCosts *costs);

// With the memsets.
SondeListing *sonde_list_copies(const SondeCosts *costs);
