// Signal-safe. A thread remembers which entry has followed which, with the places of the return
// addresses that made up its path. While those are intact, the same entry needs no unwinding.
#pragma once

#include "../counting/call.h"

enum { SONDE_ENTRY_SET_BITS = 12, SONDE_ENTRY_WAYS = 2, SONDE_REMEMBERED_RETURNS = 1 << 17 };

typedef struct {
  uint64_t key;
  uint32_t account;
  uint32_t first_return : 18, n_returns : 14;
} SondeRememberedEntry;

typedef struct {
  uint32_t last_account, n_returns, turn;
  SondeRememberedEntry sets[1 << SONDE_ENTRY_SET_BITS][SONDE_ENTRY_WAYS];
  struct {
    const uint64_t *slot;
    uint64_t pc;
  } returns[SONDE_REMEMBERED_RETURNS];
} SondeEntryMemory;

// Counts the entry if it is remembered. It leaves all vector registers alone. mcount has no
// `function`.
bool sonde_entry_recall(SondeOrigin origin, const void *function);

// Counts any other, and remembers it.
void sonde_entry_learn(SondeOrigin origin, const void *function);
