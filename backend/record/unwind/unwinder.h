// Signal-safe. Walks a stack through a per-address cache of rules. It depends only on registers
// and on a target, which may be the running process or another.
#pragma once

#include "../format/frame.h"
#include "rule.h"

typedef struct SondeTarget SondeTarget;
struct SondeTarget {
  SondeMemory *stack, *code;
  // The module that holds `pc` now. Ids begin at 1, and none is ever given to a second module.
  const SondeImage *(*find_module)(SondeTarget *target, uint64_t pc, uint16_t *id);
  // The image of the module `id`, unless it has given way to another at `pc`.
  const SondeImage *(*confirm_module)(SondeTarget *target, uint64_t pc, uint16_t id);
  // The stack pointer with which the process began, or 0.
  uint64_t first_sp;
};

typedef struct {
  uint64_t pc;
  uint64_t values[SONDE_N_BASES];
  uint64_t known; // A bit for each value.
} SondeRegisters;

typedef struct {
  uint64_t pc;
  uint16_t module;
  uint16_t reach; // For a plain rule, how far below the CFA it reads. Otherwise 0.
  SondeRule rule;
} SondeCachedRule;

enum { SONDE_CALLER_SET_BITS = 10, SONDE_LEAF_SET_BITS = 7 };

// For one thread at a time. All zero is an empty cache.
typedef struct {
  SondeCachedRule callers[1 << SONDE_CALLER_SET_BITS][2];
  SondeCachedRule leaves[1 << SONDE_LEAF_SET_BITS][2]; // Apart, as these seldom come again.
} SondeRuleCache;

// Fills `frames`, innermost first, and returns their count. Of a stack deeper than `capacity`,
// the middle becomes SONDE_MARK_LEFT_OUT. `complete` tells whether the walk reached the root.
size_t sonde_unwind(SondeRuleCache *cache, SondeTarget *target, SondeRegisters *registers,
                    SondeFrame *frames, size_t capacity, bool *complete);

// The same, frame by frame.
typedef struct {
  SondeRuleCache *cache;
  SondeTarget *target;
  SondeRegisters *registers;
  bool interrupted;     // The pc is where the thread stood, and not a return address.
  uint64_t return_slot; // Where the last step read the pc, or 0.

  const SondeImage *image; // Of `module`, which is known to be loaded.
  uint16_t module;
  unsigned n_signal_frames;
} SondeWalk;

typedef enum { SONDE_WALK_GOES_ON, SONDE_WALK_AT_ROOT, SONDE_WALK_LOST } SondeWalkState;

// Gives the frame that the registers stand in, and moves them to its caller.
SondeWalkState sonde_walk_step(SondeWalk *walk, SondeFrame *frame);
