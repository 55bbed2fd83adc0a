// Signal-safe. This file is built without vector registers and built-in functions.
#include "recall.h"

#include "../../unwind/arch.h"
#include "bookkeeper.h"

#include <errno.h>

static inline uint64_t make_key(const SondeThread *thread, SondeOrigin origin,
                                const void *function) {
  SondeFrame around[SONDE_MAX_SURROUNDING_FRAMES];
  uint64_t key = sonde_mix((uint64_t)sonde_process.generation << 32 | thread->serial,
                           (uint64_t)sonde_process.n_unloads << 32 | thread->memory->last_account);
  for (size_t i = sonde_thread_list_surroundings(thread, thread->root_mark, around); i-- > 0;)
    key = sonde_mix(key, around[i]);
  return sonde_mix(key ^ sonde_mix(origin.sp, (uint64_t)function), origin.record[1]);
}

static inline SondeRememberedCall *get_set(SondeCallMemory *self, uint64_t key) {
  return self->sets[key >> (64 - SONDE_RECALL_SET_BITS)];
}

static inline bool is_intact(const SondeCallMemory *self, const SondeRememberedCall *entry) {
  for (uint32_t i = entry->first_return, end = i + entry->n_returns; i < end; i++)
    if (sonde_arch_strip(*self->returns[i].slot) != self->returns[i].pc)
      return false;
  return true;
}

// Code that was built with both flags calls mcount first, and then the other.
static inline bool follows_mcount(SondeThread *thread, SondeOrigin origin, const void *function) {
  const void *caller = sonde_origin_get_caller(origin), *earlier = thread->mcount_caller;
  thread->mcount_caller = function ? NULL : caller;
  return function && function <= earlier && earlier < caller;
}

bool sonde_call_recall(SondeOrigin origin, const void *function) {
  SondeThread *thread = sonde_thread;
  SondeChannel *channel = sonde_process.channel;
  if (!thread || !channel)
    return false;
  if (channel->paused)
    return true;
  SondeCallMemory *self = thread->memory;
  if (!self || sonde_is_forking || thread->bookkeeper->busy_sp)
    return false;
  thread->bookkeeper->busy_sp = origin.sp;
  atomic_signal_fence(memory_order_seq_cst);
  uint64_t key = make_key(thread, origin, function);
  const SondeRememberedCall *entry = get_set(self, key), *end = entry + SONDE_RECALL_WAYS;
  while (entry < end && !(entry->key == key && is_intact(self, entry)))
    entry++;
  if (entry < end) {
    uint64_t *calls = &sonde_ledger_get_accounts(&channel->ledger)[entry->account].amounts.calls;
    __atomic_store_n(calls, *calls + 1, __ATOMIC_RELAXED);
    self->last_account = entry->account;
  }
  atomic_signal_fence(memory_order_seq_cst);
  thread->bookkeeper->busy_sp = 0;
  return entry < end;
}

bool sonde_entry_recall(SondeOrigin origin, const void *function) {
  return sonde_thread &&
         (follows_mcount(sonde_thread, origin, function) || sonde_call_recall(origin, function));
}

// A handler may leave by longjmp at any point, so the key goes first and comes last.
static void remember(SondeCallMemory *self, uint64_t key, uint32_t account,
                     const SondeTrail *trail) {
  uint32_t count = trail->depth - 1;
  if (self->n_returns + count > SONDE_REMEMBERED_RETURNS) {
    memset(self->sets, 0, sizeof self->sets);
    self->n_returns = 0;
  }
  SondeRememberedCall *set = get_set(self, key),
                      *entry = &set[set[0].key && (!set[1].key || self->turn++ % 2)];
  entry->key = 0;
  atomic_signal_fence(memory_order_seq_cst);
  entry->account = account;
  entry->first_return = self->n_returns;
  entry->n_returns = count;
  for (uint32_t i = count; i-- > 0; self->n_returns++) {
    self->returns[self->n_returns].slot = (const uint64_t *)trail->last[i].slot;
    self->returns[self->n_returns].pc = trail->last[i].pc;
  }
  atomic_signal_fence(memory_order_seq_cst);
  entry->key = key;
}

void sonde_call_learn(SondeOrigin origin, const void *function, SondeTallyKind kind) {
  enum { DEEPEST = 256 };
  if (!sonde_process_is_counting())
    return;
  int program_errno = errno;
  SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(origin.sp);
  uint32_t node = sonde_trail_follow(bookkeeper, origin);
  if (node && function && kind == SONDE_TALLY_CALL)
    node = sonde_bookkeeper_add_node(bookkeeper, node, SONDE_MARK_ENTERED);
  if (function)
    node = sonde_trail_add_callee(bookkeeper, node, function);
  uint32_t account = sonde_bookkeeper_enter(
      bookkeeper, &(SondeTally){.amounts.calls = 1, .place = node, .kind = kind});
  SondeThread *thread = sonde_thread;
  if (account >= SONDE_N_TALLY_KINDS &&
      (thread->memory || (thread->memory = sonde_map_pages(sizeof(SondeCallMemory))))) {
    if (bookkeeper->trail.depth && bookkeeper->trail.depth <= DEEPEST)
      remember(thread->memory, make_key(thread, origin, function), account, &bookkeeper->trail);
    thread->memory->last_account = account;
  }
  sonde_bookkeeper_close(bookkeeper);
  errno = program_errno;
}
