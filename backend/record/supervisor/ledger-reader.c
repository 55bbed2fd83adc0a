// Turns the growth of a ledger's accounts into tallies. They are read before the ring is drained,
// and written after, so that their modules and threads are known by then.
#include "channel-reader.h"

enum { LEAST_PERIOD_NS = 20000000, SECOND_NS = 1000000000 };

// An account as it was last read.
typedef struct {
  SondeAmounts amounts;
  guint64 first_ns, last_ns; // Of all its calls so far.
} Known;

typedef struct {
  guint64 thread;
  SondeTally tally;
} Gain;

// What has been written of the calls on one path while they were open, and is to be taken off
// their account.
typedef struct {
  guint32 thread, node;
  guint64 start_ns, written_ns; // Of the last such call.
  guint64 calls, ns;
} Advance;

typedef struct {
  SondeMeasuredImage *image;
  GArray *known, *gains;
  guint64 start_ns, read_ns, next_ns, heap_read_ns;
  GArray *advances;
} SondeLedgerReader;

static gpointer open_reader(SondeMeasuredImage *image) {
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  SondeLedgerReader *self = g_new(SondeLedgerReader, 1);
  *self = (SondeLedgerReader){image,
                              g_array_new(FALSE, TRUE, sizeof(Known)),
                              g_array_new(FALSE, FALSE, sizeof(Gain)),
                              now_ns,
                              now_ns,
                              now_ns,
                              now_ns,
                              g_array_new(FALSE, FALSE, sizeof(Advance))};
  return self;
}

static void close_reader(gpointer state) {
  SondeLedgerReader *self = state;
  g_array_unref(self->advances);
  g_array_unref(self->known);
  g_array_unref(self->gains);
  g_free(self);
}

static void add_gain(SondeLedgerReader *self, guint64 thread, SondeTally tally) {
  g_array_append_vals(self->gains, &(Gain){thread, tally}, 1);
}

static guint64 take_growth(const guint64 *shared, guint64 *known) {
  guint64 before = *known, now = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
  *known = MAX(now, before);
  return *known - before;
}

static Advance *find_advance(const SondeLedgerReader *self, guint32 thread, guint32 node) {
  for (guint i = 0; i < self->advances->len; i++) {
    Advance *advance = &g_array_index(self->advances, Advance, i);
    if (advance->thread == thread && advance->node == node)
      return advance;
  }
  return NULL;
}

// A job that hangs or is killed has its last calls that way.
static void read_open_call(SondeLedgerReader *self, const SondeOpenCall *call, guint64 now_ns,
                           gboolean is_last) {
  guint64 start_ns = call->start_ns;
  guint32 thread = call->thread, node = __atomic_load_n(&call->node, __ATOMIC_ACQUIRE);
  if (!start_ns || start_ns != call->start_ns || start_ns + (is_last ? 0 : SECOND_NS / 2) > now_ns)
    return;
  if (!find_advance(self, thread, node))
    g_array_append_vals(self->advances, &(Advance){.thread = thread, .node = node}, 1);
  Advance *advance = find_advance(self, thread, node);
  gboolean is_new = advance->start_ns != start_ns;
  SondeTally tally = {.from_ns = is_new ? start_ns : advance->written_ns,
                      .to_ns = now_ns,
                      .place = node,
                      .kind = SONDE_TALLY_MPI};
  tally.amounts = (SondeAmounts){.calls = is_new, .ns = now_ns - tally.from_ns};
  *advance = (Advance){.thread = thread,
                       .node = node,
                       .start_ns = start_ns,
                       .written_ns = now_ns,
                       .calls = advance->calls + tally.amounts.calls,
                       .ns = advance->ns + tally.amounts.ns};
  add_gain(self, thread, tally);
}

static void take_off_advance(SondeLedgerReader *self, guint32 thread, SondeTally *tally) {
  Advance *advance = find_advance(self, thread, tally->place);
  if (!advance || !tally->amounts.calls || tally->to_ns < advance->written_ns - LEAST_PERIOD_NS)
    return;
  tally->amounts.calls -= MIN(advance->calls, tally->amounts.calls);
  tally->amounts.ns -= MIN(advance->ns, tally->amounts.ns);
  tally->from_ns = MIN(MAX(tally->from_ns, advance->written_ns), tally->to_ns);
  g_array_remove_index_fast(self->advances, advance - (Advance *)self->advances->data);
}

// Allocations read no clock, so theirs is the time between two readings.
static void read_account(SondeLedgerReader *self, guint id, const SondeAccount *account,
                         guint64 now_ns) {
  Known *known = &g_array_index(self->known, Known, id);
  SondeTally tally = {
      .amounts = {take_growth(&account->amounts.calls, &known->amounts.calls),
                  take_growth(&account->amounts.transfers, &known->amounts.transfers),
                  take_growth(&account->amounts.bytes, &known->amounts.bytes),
                  take_growth(&account->amounts.ns, &known->amounts.ns)}};
  if (!(tally.amounts.calls | tally.amounts.transfers | tally.amounts.bytes | tally.amounts.ns))
    return;
  guint64 first_ns = account->first_ns, last_ns = account->last_ns;
  tally.to_ns = last_ns && last_ns < now_ns ? last_ns : now_ns;
  tally.from_ns = MIN(MAX(first_ns ? first_ns : self->read_ns, known->last_ns), tally.to_ns);
  tally.place = account->node;
  tally.subject = account->subject;
  tally.kind = id < SONDE_N_TALLY_KINDS ? id : account->kind;
  tally.size_class = MIN(account->size_class, SONDE_N_SIZE_CLASSES - 1);
  take_off_advance(self, account->thread, &tally);
  known->first_ns = known->first_ns ? known->first_ns : tally.from_ns;
  known->last_ns = tally.to_ns;
  add_gain(self, account->thread, tally);
}

// These are dated to the time in which the account allocated.
static void settle_heap(SondeLedgerReader *self, const SondeLedger *ledger,
                        const SondeAccount *accounts) {
  for (guint id = 0; id < self->known->len; id++) {
    const SondeAccount *account = &accounts[id];
    const Known *known = &g_array_index(self->known, Known, id);
    SondeTally tally = {known->first_ns,
                        known->last_ns,
                        {.bytes = account->live_bytes},
                        account->node,
                        .kind = SONDE_TALLY_LEAK};
    if (tally.amounts.bytes && tally.amounts.bytes <= known->amounts.bytes)
      add_gain(self, account->thread, tally);
    tally.kind = SONDE_TALLY_PEAK;
    tally.amounts.bytes =
        account->peak_bytes == ledger->heap.peak_bytes ? account->at_peak : account->live_bytes;
    if (tally.amounts.bytes && tally.amounts.bytes <= known->amounts.bytes)
      add_gain(self, account->thread, tally);
  }
}

static void read_heap(SondeLedgerReader *self, SondeLedger *ledger, guint64 now_ns) {
  guint64 recent = atomic_exchange(&ledger->heap.recent_peak_bytes, 0), live = ledger->heap.bytes;
  add_gain(self, 0,
           (SondeTally){
               self->heap_read_ns, now_ns, {.bytes = MAX(recent, live)}, .kind = SONDE_TALLY_HEAP});
  self->heap_read_ns = now_ns;
}

// A program with very many busy call paths, or very many idle ones, is read less often.
static guint64 choose_period(const SondeLedgerReader *self, guint64 age_ns) {
  enum { READINGS_IN_RUN = 64, NS_PER_GAIN = 2000000, NS_PER_ACCOUNT = 4000 };
  guint64 for_gains_ns = MIN((guint64)self->gains->len * NS_PER_GAIN, MAX(age_ns / 4, SECOND_NS));
  return MAX(MAX(LEAST_PERIOD_NS, age_ns / READINGS_IN_RUN),
             MAX(for_gains_ns, (guint64)self->known->len * NS_PER_ACCOUNT));
}

static void begin_drain(gpointer state, gboolean is_last) {
  SondeLedgerReader *self = state;
  enum { HEAP_READINGS_IN_RUN = 512 };
  SondeLedger *ledger = &self->image->channel->ledger;
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC), age_ns = now_ns - self->start_ns;
  gboolean counts_heap = self->image->recording->events->settings.counts_heap;
  if (counts_heap && (is_last || now_ns - self->heap_read_ns >= age_ns / HEAP_READINGS_IN_RUN))
    read_heap(self, ledger, now_ns);
  if (now_ns < self->next_ns && !is_last)
    return;
  const SondeAccount *accounts = sonde_ledger_get_accounts(ledger);
  guint count = ledger->n_accounts;
  g_array_set_size(self->known, CLAMP(count, self->known->len, self->image->capacity));
  for (guint id = 0; id < self->known->len; id++)
    read_account(self, id, &accounts[id], now_ns);
  guint n_open_calls = self->image->channel->n_open_calls;
  for (guint i = 0; i < MIN(n_open_calls, SONDE_MOST_OPEN_CALLS); i++)
    read_open_call(self, &self->image->channel->open_calls[i], now_ns, is_last);
  ledger->reading++;
  self->read_ns = now_ns;
  self->next_ns = now_ns + choose_period(self, age_ns);
  if (is_last && counts_heap)
    settle_heap(self, ledger, accounts);
}

static void take_message(gpointer state, SondeMessageType type, const void *body, gsize bytes) {
  const SondeLedgerReader *self = state;
  const guint64 *thread = body;
  for (gsize at = sizeof *thread; type == SONDE_MESSAGE_TALLIES && at + sizeof(SondeTally) <= bytes;
       at += sizeof(SondeTally))
    sonde_measured_image_add_tally(self->image, *thread,
                                   *(const SondeTally *)((const char *)body + at));
}

static void end_drain(gpointer state) {
  SondeLedgerReader *self = state;
  for (guint i = 0; i < self->gains->len; i++) {
    const Gain *gain = &g_array_index(self->gains, Gain, i);
    sonde_measured_image_add_tally(self->image, gain->thread, gain->tally);
  }
  g_array_set_size(self->gains, 0);
}

const SondeChannelReader sonde_ledger_reader = {.open = open_reader,
                                                .close = close_reader,
                                                .begin_drain = begin_drain,
                                                .take_message = take_message,
                                                .end_drain = end_drain};
