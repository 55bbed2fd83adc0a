// What the hottest loops and functions consist of, from their sampled instructions.
#pragma once

#include "evidence.h"

// The seconds are those of the busiest thread.
typedef struct {
  guint32 node;      // Where it has most.
  double seconds;    // Of its own instructions, inlined ones too, and its calls of libraries.
  double arithmetic; // Of those, at floating-point arithmetic,
  double dividing;   // at divisions and square roots,
  double calling;    // and in functions for mathematics, strings and copying.
  guint vector_bits; // The width of most of its arithmetic: 64 for scalars, or 0 if not known.
  guint32 callee;    // The node of the dearest of those functions.
} SondeHotLoop;

typedef struct {
  GArray *loops;       // SondeHotLoop, the dearest first.
  double *unoptimised; // By context: the seconds in code that was built without optimisation.
  guint offered_bits;  // The processor's widest vectors, or 0.
} SondeHotCode;

SondeHotCode sonde_examine_hot_code(const SondeEvidence *evidence);
void sonde_hot_code_clear(SondeHotCode *code);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeHotCode, sonde_hot_code_clear)
