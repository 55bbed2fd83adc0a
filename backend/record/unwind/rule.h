// Signal-safe. How to step from a frame that stands at one address to its caller's.
#pragma once

#include "image.h"

// The base of a place is a register, by its DWARF number, or this: the caller's stack pointer.
enum { SONDE_BASE_CFA = 32, SONDE_N_BASES };

// Where a value of the caller's is: at, or with `is_value` equal to, a base plus an offset.
typedef struct {
  int16_t offset;
  uint8_t base : 7, is_value : 1;
  uint8_t target; // The register that gets the value.
} SondePlace;

typedef enum {
  SONDE_RULE_MISSING, // The unwind tables say nothing that can be used.
  SONDE_RULE_CALL,
  SONDE_RULE_SIGNAL, // The caller did not call: it was interrupted.
  SONDE_RULE_ROOT,
} SondeRuleKind;

enum { SONDE_MAX_SAVED = 6 };

typedef struct {
  // The CFA is base + offset, or with `cfa_is_loaded` the word there plus `cfa_addend`.
  int32_t cfa_offset;
  int16_t cfa_addend;
  uint8_t cfa_base : 7, cfa_is_loaded : 1;
  uint8_t kind : 4, n_saved : 4;
  SondePlace return_address;
  SondePlace saved[SONDE_MAX_SAVED];
} SondeRule;

// The one layout of .eh_frame_hdr that linkers write. Sorted pairs of 32-bit offsets follow: of a
// function, and of its description.
typedef struct {
  uint32_t encodings, frames, count;
} SondeUnwindTableHeader;
enum { SONDE_USUAL_TABLE_ENCODINGS = 0x3b031b01 };

// Call before any signal needs a rule. It is not itself signal-safe.
bool sonde_rules_set_up(void);

// Has libunwind decode the module's tables. `function` gets the start of the code they describe.
SondeRule sonde_rule_find(const SondeImage *image, SondeMemory *memory, uint64_t pc,
                          uint64_t *function);
