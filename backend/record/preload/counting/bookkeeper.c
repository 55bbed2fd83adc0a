// Signal-safe.
#include "bookkeeper.h"

#include "../signals.h"

static SondeBookkeeper *make(SondeThread *thread) {
  SondeSignalMask mask = sonde_signals_block();
  if (!thread->bookkeeper && (thread->bookkeeper = sonde_map_pages(sizeof(SondeBookkeeper))))
    thread->bookkeeper->nodes.n_values = thread->bookkeeper->accounts.n_values = 1;
  sonde_signals_restore(mask);
  return thread->bookkeeper;
}

// A thread inherits the call paths of the last one, but a process none of its parent's.
static void take_over(SondeBookkeeper *self, const SondeThread *thread) {
  if (self->generation != sonde_process.generation)
    sonde_map_clear(&self->nodes);
  sonde_map_clear(&self->accounts);
  sonde_trail_forget(&self->trail);
  self->generation = sonde_process.generation;
  self->thread = thread->serial;
}

SondeBookkeeper *sonde_bookkeeper_open(uint64_t sp) {
  SondeThread *thread = sonde_thread;
  SondeBookkeeper *self = !thread ? NULL : thread->bookkeeper ? thread->bookkeeper : make(thread);
  if (!self)
    return NULL;
  bool is_new = self->thread != thread->serial || self->generation != sonde_process.generation;
  // Unless the handler has left by longjmp, and the interrupted call is no more.
  if (self->busy_sp && (sp < self->busy_sp || !sonde_thread_has_on_stack(thread, sp)))
    return NULL;
  if (self->busy_sp)
    sonde_trail_forget(&self->trail);
  self->busy_sp = sp ? sp : 1;
  atomic_signal_fence(memory_order_seq_cst);
  if (is_new)
    take_over(self, thread);
  return self;
}

void sonde_bookkeeper_close(SondeBookkeeper *self) {
  atomic_signal_fence(memory_order_seq_cst);
  if (self)
    self->busy_sp = 0;
}

// 0 when they have run out.
static uint32_t reserve(_Atomic uint32_t *count, uint32_t capacity) {
  uint32_t id = *count < capacity ? (*count)++ : 0;
  return id < capacity ? id : 0;
}

uint32_t sonde_bookkeeper_add_node(SondeBookkeeper *self, uint32_t parent, SondeFrame frame) {
  if (!self)
    return 0;
  uint64_t key = sonde_mix(frame, parent), *known = sonde_map_find(&self->nodes, key);
  if (known && *known)
    return *known;
  SondeLedger *ledger = &sonde_process.channel->ledger;
  uint32_t id = reserve(&ledger->n_nodes, sonde_process.capacity * SONDE_NODES_PER_ACCOUNT);
  if (!id || !(known = sonde_map_add(&self->nodes, key)))
    return 0;
  sonde_ledger_get_nodes(ledger, sonde_process.capacity)[id] = (SondeLedgerNode){frame, parent};
  atomic_thread_fence(memory_order_release);
  return *known = id;
}

uint32_t sonde_bookkeeper_add_path(SondeBookkeeper *self, const SondeFrame *frames, size_t count) {
  SondeFrame root = frames[--count];
  uint32_t node = sonde_frame_get_module(root) == SONDE_LEDGER_MODULE
                      ? sonde_frame_get_offset(root)
                      : sonde_bookkeeper_add_node(self, 0, root);
  while (node && count)
    node = sonde_bookkeeper_add_node(self, node, frames[--count]);
  return node;
}

static uint32_t find_account(SondeBookkeeper *self, const SondeTally *tally) {
  uint64_t key = sonde_mix((uint64_t)tally->place << 32 | tally->subject,
                           tally->kind << 8 | tally->size_class);
  uint64_t *known = sonde_map_find(&self->accounts, key);
  if (known && *known)
    return *known;
  SondeLedger *ledger = &sonde_process.channel->ledger;
  uint32_t id = reserve(&ledger->n_accounts, sonde_process.capacity);
  if (!id || !(known = sonde_map_add(&self->accounts, key)))
    return 0;
  sonde_ledger_get_accounts(ledger)[id] =
      (SondeAccount){tally->place, self->thread, tally->subject, tally->kind, tally->size_class};
  atomic_thread_fence(memory_order_release);
  return *known = id;
}

static inline void add(uint64_t *sum, uint64_t amount, bool is_shared) {
  if (is_shared)
    __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
  else
    __atomic_store_n(sum, *sum + amount, __ATOMIC_RELAXED);
}

uint32_t sonde_bookkeeper_enter(SondeBookkeeper *self, const SondeTally *tally) {
  SondeChannel *channel = sonde_process.channel;
  uint32_t id = self && tally->place ? find_account(self, tally) : 0;
  SondeAccount *account = &sonde_ledger_get_accounts(&channel->ledger)[id ? id : tally->kind];
  uint16_t reading = atomic_load_explicit(&channel->ledger.reading, memory_order_relaxed);
  if (account->reading != reading || !account->first_ns)
    account->first_ns = tally->from_ns;
  account->reading = reading;
  account->last_ns = tally->to_ns;
  add(&account->amounts.calls, tally->amounts.calls, !id);
  add(&account->amounts.transfers, tally->amounts.transfers, !id);
  add(&account->amounts.bytes, tally->amounts.bytes, !id);
  add(&account->amounts.ns, tally->amounts.ns, !id);
  if (!id && self)
    channel->pathless_calls += tally->amounts.calls;
  return id ? id : tally->kind;
}

void sonde_send_tallies(const SondeTally *tallies, size_t count) {
  if (!sonde_thread)
    return;
  SondeSignalMask mask = sonde_signals_block();
  sonde_send(SONDE_MESSAGE_TALLIES, &(uint64_t){sonde_thread->serial}, sizeof(uint64_t), tallies,
             count * sizeof *tallies);
  sonde_signals_restore(mask);
}
