#include "blocks.h"

#include "../counting/map.h"
#include "../counting/spin-lock.h"

enum { SHARD_BITS = 6 };

// Threads mostly work in different megabytes, and so in different shards.
typedef struct {
  _Alignas(64) atomic_bool lock;
  SondeMap blocks;
} Shard;

static Shard shards[1 << SHARD_BITS];

// A child of fork owes nothing for its parent's blocks. Another thread may have been changing
// their table, so that is left as it lies.
void sonde_heap_start(SondeChannel *channel) {
  for (size_t i = 0; i < sizeof shards / sizeof *shards; i++)
    shards[i] = (Shard){.blocks.n_values = 1};
  channel->own_allocator = !sonde_heap_is_wrapped();
}

static Shard *lock_shard(const void *address) {
  Shard *shard = &shards[((uint64_t)address >> 20) * 0x9e3779b97f4a7c15 >> (64 - SHARD_BITS)];
  sonde_lock(&shard->lock);
  return shard;
}

static void change_live_bytes(uint32_t id, int64_t change) {
  SondeLedger *ledger = &sonde_process.channel->ledger;
  SondeAccount *account = &sonde_ledger_get_accounts(ledger)[id];
  sonde_lock(&ledger->heap_lock);
  if (account->peak_bytes != ledger->peak_bytes) {
    account->at_peak = account->live_bytes;
    account->peak_bytes = ledger->peak_bytes;
  }
  account->live_bytes += change;
  ledger->heap_bytes += change;
  if (ledger->heap_bytes > ledger->peak_bytes)
    ledger->peak_bytes = ledger->heap_bytes;
  if (ledger->heap_bytes > atomic_load_explicit(&ledger->recent_peak_bytes, memory_order_relaxed))
    atomic_store_explicit(&ledger->recent_peak_bytes, ledger->heap_bytes, memory_order_relaxed);
  sonde_unlock(&ledger->heap_lock);
}

void sonde_blocks_add(const void *address, SondeBlock block) {
  Shard *shard = lock_shard(address);
  SondeBlock *place = sonde_map_add(&shard->blocks, (uint64_t)address), old = {0};
  if (place) {
    old = *place;
    *place = block;
  }
  sonde_unlock(&shard->lock);
  // An allocator's own functions can free a block unseen.
  if (old.account)
    change_live_bytes(old.account, -(int64_t)old.bytes);
  if (place)
    change_live_bytes(block.account, block.bytes);
}

SondeBlock sonde_blocks_remove(const void *address) {
  if (!address || !sonde_process.channel)
    return (SondeBlock){0};
  Shard *shard = lock_shard(address);
  SondeBlock *place = sonde_map_find(&shard->blocks, (uint64_t)address);
  SondeBlock block = place ? *place : (SondeBlock){0};
  if (place)
    sonde_map_remove(&shard->blocks, place);
  sonde_unlock(&shard->lock);
  if (block.account)
    change_live_bytes(block.account, -(int64_t)block.bytes);
  return block;
}
