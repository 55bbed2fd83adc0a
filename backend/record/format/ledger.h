// The counts of a process's calls. They lie in shared memory after its channel, where its threads
// only add to them and the supervisor reads them, so that they outlast any end of the process.
#pragma once

#include "../../tally.h"
#include "frame.h"

#include <stdatomic.h>
#include <stddef.h>

// A call path is its last frame and the path before that. Node 0 is the empty path. A node links to
// its first children and account, which lie near it and so spare most calls a search.
typedef struct {
  SondeFrame frame;
  uint32_t parent;
  _Atomic uint32_t account;
  _Atomic uint32_t children[4]; // An id, and above it some bits of its frame's hash.
} SondeLedgerNode;

// The first ones, by kind, belong to no thread, and take the calls that have no call path.
typedef struct {
  uint32_t node, thread, subject;
  uint8_t kind, size_class;
  uint16_t reading;           // The one during which it last grew.
  uint64_t first_ns, last_ns; // Of its calls during that reading.
  SondeAmounts amounts;
  // Of allocations. `at_peak` was live when the heap reached `peak_bytes`. If the heap has been
  // higher since, the account has not changed, so all that is live now was live then.
  uint64_t live_bytes, at_peak, peak_bytes;
} SondeAccount;

// Every allocation writes it, so it has a cache line of its own.
typedef struct {
  _Alignas(64) atomic_bool lock;
  uint64_t bytes, peak_bytes;
  _Atomic uint64_t recent_peak_bytes; // Since the last reading.
} SondeHeapSize;

typedef struct {
  SondeHeapSize heap;
  uint32_t capacity; // Of accounts.
  _Atomic uint32_t n_accounts, n_nodes;
  _Atomic uint16_t reading; // The supervisor counts them.
} SondeLedger;

enum {
  SONDE_NODE_ID_BITS = 22,
  SONDE_NODES_PER_ACCOUNT = 2,
  SONDE_LEDGER_BYTES_PER_ACCOUNT =
      sizeof(SondeAccount) + SONDE_NODES_PER_ACCOUNT * sizeof(SondeLedgerNode),
  SONDE_LEAST_ACCOUNTS = 64,
  SONDE_USUAL_ACCOUNTS = 1 << 17,
  SONDE_MOST_ACCOUNTS = (1 << SONDE_NODE_ID_BITS) / SONDE_NODES_PER_ACCOUNT,
};

static inline SondeAccount *sonde_ledger_get_accounts(SondeLedger *ledger) {
  return (SondeAccount *)(ledger + 1);
}

static inline SondeLedgerNode *sonde_ledger_get_nodes(SondeLedger *ledger, uint32_t capacity) {
  return (SondeLedgerNode *)(sonde_ledger_get_accounts(ledger) + capacity);
}
