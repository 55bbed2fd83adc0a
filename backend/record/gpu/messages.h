// What a process tells its supervisor of its GPU work. A launch is known at once and its operations
// only later, so they come apart, and meet by their correlation id.
#pragma once

#include "../../tally.h"

typedef struct {
  uint32_t correlation;
  uint32_t node;   // In the ledger.
  uint32_t thread; // Its serial.
  uint32_t is_paused;
} SondeGpuLaunch;

// A kernel's name follows, unless the supervisor already has its key.
typedef struct {
  SondeTally tally; // Without a place. Its times are on CLOCK_MONOTONIC.
  uint64_t name_key;
  SondeGpuStream stream;
  uint32_t correlation, unused;
} SondeGpuOperation;
