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

static SondeLedgerNode *get_nodes(void) {
  return sonde_ledger_get_nodes(&sonde_process.channel->ledger, sonde_process.capacity);
}

static uint32_t new_node(uint32_t parent, SondeFrame frame) {
  uint32_t id = reserve(&sonde_process.channel->ledger.n_nodes,
                        sonde_process.capacity * SONDE_NODES_PER_ACCOUNT);
  if (id) {
    get_nodes()[id].frame = frame;
    get_nodes()[id].parent = parent;
  }
  atomic_thread_fence(memory_order_release);
  return id;
}

// Where every call is counted, recursion has as many paths as calls. So once there are many, a
// frame that repeats goes on from where it first stood, and at last any new one from the root.
// Returns that node, or 0.
static uint32_t find_fold(uint32_t parent, SondeFrame frame) {
  enum { NODES_WITH_RECURSION = 1 << 15, NODES_WITH_WHOLE_PATHS = 1 << 19 };
  const SondeLedgerNode *nodes = get_nodes();
  uint32_t n_nodes = sonde_process.channel->ledger.n_nodes, fold = 0;
  if (!sonde_process.settings.counts_calls || n_nodes < NODES_WITH_RECURSION ||
      !sonde_frame_get_module(frame) || !sonde_frame_get_module(nodes[parent].frame))
    return 0;
  for (uint32_t node = parent; nodes[node].parent; node = nodes[node].parent)
    if (nodes[node].frame == frame || n_nodes >= NODES_WITH_WHOLE_PATHS)
      fold = nodes[node].parent;
  return fold;
}

static uint32_t make_child(SondeBookkeeper *self, uint32_t parent, SondeFrame frame) {
  uint32_t fold = find_fold(parent, frame);
  if (!fold)
    return new_node(parent, frame);
  sonde_process.channel->folded_paths++;
  if (get_nodes()[fold].frame != SONDE_MARK_LEFT_OUT)
    fold = sonde_bookkeeper_add_node(self, fold, SONDE_MARK_LEFT_OUT);
  return fold ? sonde_bookkeeper_add_node(self, fold, frame) : 0;
}

// Two threads may each make a node for one path. The supervisor joins them.
uint32_t sonde_bookkeeper_add_node(SondeBookkeeper *self, uint32_t parent, SondeFrame frame) {
  enum { ID_MASK = (1 << SONDE_NODE_ID_BITS) - 1 };
  if (!self)
    return 0;
  SondeLedgerNode *nodes = get_nodes();
  uint32_t tag = (uint32_t)(frame * 0x9e3779b97f4a7c15 >> 32) & ~ID_MASK, made = 0;
  for (size_t i = 0; i < sizeof nodes->children / sizeof *nodes->children; i++) {
    uint32_t link = atomic_load_explicit(&nodes[parent].children[i], memory_order_acquire);
    if (!link && (!(made = made ? made : make_child(self, parent, frame)) ||
                  atomic_compare_exchange_strong(&nodes[parent].children[i], &link, tag | made)))
      return made;
    if ((link & ~ID_MASK) == tag && nodes[link & ID_MASK].frame == frame)
      return link & ID_MASK;
  }
  uint64_t key = sonde_mix(frame, parent), *known = sonde_map_find(&self->nodes, key);
  if (known && *known)
    return *known;
  if ((made = made ? made : make_child(self, parent, frame)) &&
      (known = sonde_map_add(&self->nodes, key)))
    *known = made;
  return made;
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
  SondeLedger *ledger = &sonde_process.channel->ledger;
  SondeAccount *accounts = sonde_ledger_get_accounts(ledger);
  _Atomic uint32_t *link = &get_nodes()[tally->place].account;
  uint32_t first = atomic_load_explicit(link, memory_order_acquire);
  if (first && accounts[first].thread == self->thread &&
      accounts[first].subject == tally->subject && accounts[first].kind == tally->kind &&
      accounts[first].size_class == tally->size_class)
    return first;
  uint64_t key = sonde_mix((uint64_t)tally->place << 32 | tally->subject,
                           tally->kind << 8 | tally->size_class);
  uint64_t *known = first ? sonde_map_find(&self->accounts, key) : NULL;
  if (known && *known)
    return *known;
  uint32_t id = reserve(&ledger->n_accounts, sonde_process.capacity);
  if (!id)
    return 0;
  accounts[id] =
      (SondeAccount){tally->place, self->thread, tally->subject, tally->kind, tally->size_class};
  if (!atomic_compare_exchange_strong(link, &(uint32_t){0}, id) &&
      (known = sonde_map_add(&self->accounts, key)))
    *known = id;
  return id;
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
  if (sonde_thread)
    sonde_send_masked(SONDE_MESSAGE_TALLIES, &(uint64_t){sonde_thread->serial}, sizeof(uint64_t),
                      tallies, count * sizeof *tallies);
}
