// What hardware counters say about the hottest functions: their cycles per instruction, and at most
// how many of those each cause can explain, at usual latencies. The causes overlap in a processor,
// so they can add up to more than the whole.
#pragma once

#include "evidence.h"

enum {
  SONDE_ASSESSED_FUNCTION,
  SONDE_ASSESSED_SHARE,
  SONDE_ASSESSED_CPI,
  SONDE_ASSESSED_RATING,
  SONDE_ASSESSED_MEMORY,
  SONDE_ASSESSED_BRANCHES,
  SONDE_ASSESSED_TLB,
  SONDE_ASSESSED_FLOATING
};

// The most cycles first. It is empty unless the run has counted cycles and instructions.
SondeListing *sonde_assess_functions(const SondeEvidence *evidence);
