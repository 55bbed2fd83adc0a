// Signal-safe. Counts one call of a wrapped function, on its call path. All of it keeps errno.
#pragma once

#include "../preload.h"

typedef struct SondeBookkeeper SondeBookkeeper;

// Where a wrapper was called from.
typedef struct {
  const uint64_t *record; // Its frame record: the caller's frame pointer, and the return address.
  uint64_t sp;            // The caller's.
} SondeOrigin;

// Transfers of one kind, subject and size class.
typedef struct {
  uint8_t kind;
  uint32_t subject, count;
  int64_t bytes; // Of all, or negative for none.
} SondeCallTransfer;

typedef struct {
  uint32_t count;
  SondeCallTransfer all[32];
} SondeCallTransfers;

typedef struct {
  SondeOrigin origin;
  const void *function; // The wrapped one, which ends the call path, or NULL.
  uint64_t start_ns, end_ns;
  uint32_t node;
  bool is_counted;
  SondeCallTransfers *transfers; // If not NULL, it gets all that is counted.
} SondeCall;

// Only in the wrapper itself.
#define SONDE_ORIGIN() ((SondeOrigin){__builtin_frame_address(0), (uint64_t)__builtin_dwarf_cfa()})

static inline const void *sonde_origin_get_caller(SondeOrigin origin) {
  return (const void *)((origin.record[1] & ((1ull << 48) - 1)) - 1);
}

static inline uint64_t sonde_now_ns(void) {
  return sonde_clock_ns(CLOCK_MONOTONIC);
}

// Finds its node now, which otherwise waits until it is counted.
void sonde_call_locate(SondeCall *call);

// Adds to the call's `transfers` alone.
void sonde_call_note_transfer(SondeCall *call, SondeTallyKind kind, uint32_t subject,
                              int64_t bytes);

// The first tally of a call gets the call itself and its time. `bytes` is that of one transfer, or
// negative for none. Returns the index of the account.
uint32_t sonde_call_count(SondeCall *call, SondeTallyKind kind, uint32_t subject, int64_t bytes);

// The wrapped call that a thread is inside, if any. What the function does through other wrappers
// of the same family must not count again.
typedef struct {
  const uint64_t *record;
  uint64_t return_address; // An exception or longjmp may have left the call. Then this has gone.
} SondeNest;

// Returns what to put back when the call ends.
static inline SondeNest sonde_nest_enter(SondeNest *nest, const uint64_t *record) {
  SondeNest outer = *nest;
  *nest = (SondeNest){record, record[1]};
  return outer;
}

// Whether a frame of the calling thread lies inside that call.
bool sonde_nest_holds(const SondeNest *nest, const void *frame);
