// Signal-safe. Finds the call path of a counted call. A thread keeps its last path, with the places
// of its return addresses. Unwinding stops at the first frame of that path which is still on the
// stack with all its callers, so a call costs only as much as its path has changed.
#pragma once

#include "../../unwind/unwinder.h"
#include "call.h"

enum { SONDE_MAX_TRAIL_FRAMES = 4096 };

typedef struct {
  uint64_t sp, pc;
  uint64_t slot; // Where `pc` lies on the stack.
  SondeFrame frame;
  uint32_t node;
} SondeFootprint;

enum { SONDE_CALLEE_BITS = 7 };

typedef struct {
  const void *function;
  SondeFrame frame;
  uint32_t n_unloads, generation; // For which that holds.
} SondeCallee;

typedef struct {
  size_t depth;       // Of `last`, which is outermost first.
  uint32_t root_mark; // The thread's, if `last` is complete.
  uint32_t base;      // The node above `last`.
  uint32_t n_unloads;
  uint64_t too_deep_sp; // At or below this, only the innermost frames are taken.
  SondeCallee callees[1 << SONDE_CALLEE_BITS];
  SondeRuleCache rules; // Apart from the sampler's, which may interrupt.
  SondeFootprint last[SONDE_MAX_TRAIL_FRAMES], fresh[SONDE_MAX_TRAIL_FRAMES];
} SondeTrail;

static inline void sonde_trail_forget(SondeTrail *trail) {
  trail->depth = trail->too_deep_sp = 0;
}

// These give a node, or 0 if there is no room or no bookkeeper. They may change errno.
uint32_t sonde_trail_follow(SondeBookkeeper *bookkeeper, SondeOrigin origin);
uint32_t sonde_trail_add_callee(SondeBookkeeper *bookkeeper, uint32_t caller, const void *function);

SondeFrame sonde_trail_locate(SondeBookkeeper *bookkeeper, const void *function);
