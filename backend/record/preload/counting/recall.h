// Signal-safe. A thread remembers which call has followed which, with the places of the return
// addresses that made up its path. While those are intact, the same call needs no unwinding.
#pragma once

#include "call.h"

enum { SONDE_RECALL_SET_BITS = 12, SONDE_RECALL_WAYS = 2, SONDE_REMEMBERED_RETURNS = 1 << 17 };

typedef struct {
  uint64_t key;
  uint32_t account;
  uint32_t first_return : 18, n_returns : 14;
} SondeRememberedCall;

typedef struct {
  uint32_t last_account, n_returns, turn;
  SondeRememberedCall sets[1 << SONDE_RECALL_SET_BITS][SONDE_RECALL_WAYS];
  struct {
    const uint64_t *slot;
    uint64_t pc;
  } returns[SONDE_REMEMBERED_RETURNS];
} SondeCallMemory;

// These count a call that takes no time and moves nothing. The first two do so only if they
// remember it, and leave all vector registers alone.
bool sonde_call_recall(SondeOrigin origin, const void *function);
bool sonde_entry_recall(SondeOrigin origin, const void *function); // mcount has no `function`.
void sonde_call_learn(SondeOrigin origin, const void *function, SondeTallyKind kind);
