// The preload's side of measuring a GPU. Whatever talks to the vendor's interface calls this.
#pragma once

#include "../format/channel.h"
#include "messages.h"

typedef struct {
  // The calling thread is about to submit work.
  void (*launch)(uint32_t correlation);
  // It has just waited for the GPU.
  void (*end_wait)(uint64_t start_ns);
  // From any thread. `name` is NULL for all but a kernel.
  void (*report)(SondeGpuOperation operation, const char *name);
  SondeGpuCounts *(*get_counts)(void); // A child of fork has its own.
  // Calls `function` twice a second, in a thread that is none of the program's.
  void (*repeat)(void (*function)(void));
} SondeGpuHooks;

// False where this process does not measure its GPU.
__attribute__((visibility("default"))) bool sonde_hook_gpu(SondeGpuHooks *hooks);
