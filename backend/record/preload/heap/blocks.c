#include "blocks.h"

#include "../counting/map.h"
#include "../counting/spin-lock.h"

#include <sys/mman.h>

// A small block has a word in a shadow of the address space. That needs no lock and no search, and
// lies as near to others as the blocks do. All other blocks go into a table.
enum { GRAIN_BITS = 4, STRETCH_BITS = 26, ADDRESS_BITS = 47, SIZE_BITS = 11, SHARD_BITS = 6 };
_Static_assert(SONDE_MOST_ACCOUNTS <= 1 << (32 - SIZE_BITS), "A word holds an account and a size");

static _Atomic(uint32_t *) shadows[1 << (ADDRESS_BITS - STRETCH_BITS)];

// Threads mostly work in different megabytes, and so in different shards.
typedef struct {
  _Alignas(64) atomic_bool lock;
  SondeMap blocks;
} Shard;

static Shard shards[1 << SHARD_BITS];

// A child of fork owes nothing for its parent's blocks. The kernel wipes its shadows. Another
// thread may have been changing the table, so that is left as it lies.
void sonde_heap_start(SondeChannel *channel) {
  for (size_t i = 0; i < sizeof shards / sizeof *shards; i++)
    shards[i] = (Shard){.blocks.n_values = 1};
  channel->own_allocator = !sonde_heap_is_wrapped();
}

static uint32_t *make_shadow(_Atomic(uint32_t *) *place) {
  size_t bytes = sizeof(uint32_t) << (STRETCH_BITS - GRAIN_BITS);
  uint32_t *made = sonde_map_pages(bytes), *known = NULL;
  int program_errno = errno;
  bool is_taken = made && syscall(SYS_madvise, made, bytes, MADV_WIPEONFORK) == 0 &&
                  atomic_compare_exchange_strong(place, &known, made);
  if (made && !is_taken)
    syscall(SYS_munmap, made, bytes);
  errno = program_errno;
  return is_taken ? made : known;
}

// NULL where the address has none.
static uint32_t *find_word(const void *address, bool may_make) {
  uint64_t at = (uint64_t)address;
  if (at % (1 << GRAIN_BITS) || at >> ADDRESS_BITS)
    return NULL;
  uint32_t *shadow = atomic_load_explicit(&shadows[at >> STRETCH_BITS], memory_order_acquire);
  shadow = shadow || !may_make ? shadow : make_shadow(&shadows[at >> STRETCH_BITS]);
  return shadow ? &shadow[at % (1 << STRETCH_BITS) >> GRAIN_BITS] : NULL;
}

static SondeBlock take_from_shadow(uint32_t *word) {
  SondeBlock block = {*word % (1 << SIZE_BITS), *word >> SIZE_BITS};
  *word = 0;
  return block;
}

static Shard *lock_shard(const void *address) {
  Shard *shard = &shards[((uint64_t)address >> 20) * 0x9e3779b97f4a7c15 >> (64 - SHARD_BITS)];
  sonde_lock(&shard->lock);
  return shard;
}

static void change_live_bytes(uint32_t id, int64_t change) {
  SondeLedger *ledger = &sonde_process.channel->ledger;
  SondeAccount *account = &sonde_ledger_get_accounts(ledger)[id];
  sonde_lock(&ledger->heap.lock);
  if (account->peak_bytes != ledger->heap.peak_bytes) {
    account->at_peak = account->live_bytes;
    account->peak_bytes = ledger->heap.peak_bytes;
  }
  account->live_bytes += change;
  ledger->heap.bytes += change;
  if (ledger->heap.bytes > ledger->heap.peak_bytes)
    ledger->heap.peak_bytes = ledger->heap.bytes;
  if (ledger->heap.bytes >
      atomic_load_explicit(&ledger->heap.recent_peak_bytes, memory_order_relaxed))
    atomic_store_explicit(&ledger->heap.recent_peak_bytes, ledger->heap.bytes,
                          memory_order_relaxed);
  sonde_unlock(&ledger->heap.lock);
}

// Returns the block that was at this address. Without room, that is the new one itself.
static SondeBlock put_in_table(const void *address, SondeBlock block) {
  Shard *shard = lock_shard(address);
  SondeBlock *place = sonde_map_add(&shard->blocks, (uint64_t)address),
             old = place ? *place : block;
  if (place)
    *place = block;
  sonde_unlock(&shard->lock);
  return old;
}

static SondeBlock take_from_table(const void *address) {
  Shard *shard = lock_shard(address);
  SondeBlock *place = sonde_map_find(&shard->blocks, (uint64_t)address);
  SondeBlock block = place ? *place : (SondeBlock){0};
  if (place)
    sonde_map_remove(&shard->blocks, place);
  sonde_unlock(&shard->lock);
  return block;
}

void sonde_blocks_add(const void *address, SondeBlock block) {
  uint32_t *word = block.bytes >> SIZE_BITS ? NULL : find_word(address, true);
  SondeBlock old = word ? take_from_shadow(word) : put_in_table(address, block);
  if (word)
    *word = (uint32_t)block.account << SIZE_BITS | (uint32_t)block.bytes;
  change_live_bytes(block.account, (int64_t)block.bytes);
  // An allocator's own functions can free a block unseen.
  if (old.account)
    change_live_bytes(old.account, -(int64_t)old.bytes);
}

SondeBlock sonde_blocks_remove(const void *address) {
  if (!address || !sonde_process_has_ledger())
    return (SondeBlock){0};
  uint32_t *word = find_word(address, false);
  SondeBlock block = word && *word ? take_from_shadow(word) : take_from_table(address);
  if (block.account)
    change_live_bytes(block.account, -(int64_t)block.bytes);
  return block;
}
