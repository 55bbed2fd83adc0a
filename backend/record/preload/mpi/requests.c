#include "requests.h"

#include "../counting/bookkeeper.h"
#include "../counting/spin-lock.h"
#include "messages.h"
#include "mpi-thread.h"

// MPI may give a handle out again before the thread that has completed it has looked it up.
typedef struct {
  SondeMpiRequest newer, older; // A serial of 0 is none.
} Holders;

static atomic_bool lock;
static SondeMap requests = {sizeof(Holders) / sizeof(uint64_t)};
static _Atomic uint64_t last_serial;

// How full the receives of each call path have come back lately. Threads race for these.
static struct {
  uint32_t node;
  float room, bytes;
} fills[1024];

static void learn_fill(const SondeMpiRequest *receive, int64_t bytes) {
  const float kept = 63.0F / 64;
  __auto_type fill = &fills[receive->node % (sizeof fills / sizeof *fills)];
  bool is_same = fill->node == receive->node;
  fill->node = receive->node;
  fill->room = (float)receive->bytes + (is_same ? kept * fill->room : 0);
  fill->bytes = (float)bytes + (is_same ? kept * fill->bytes : 0);
}

static int64_t estimate_bytes(const SondeMpiRequest *receive) {
  __auto_type fill = &fills[receive->node % (sizeof fills / sizeof *fills)];
  return fill->node == receive->node && fill->bytes < fill->room
             ? (int64_t)((double)receive->bytes * fill->bytes / fill->room + 0.5)
             : receive->bytes;
}

// It counts on the path that posted it.
static void count_unseen(const SondeMpiCall *call, const SondeMpiRequest *request) {
  if (!request->serial || request->kind != SONDE_TALLY_RECEIVE || !request->is_active ||
      !sonde_mpi_has_missed_messages)
    return;
  SondeCall posting = {.origin = call->base.origin,
                       .start_ns = call->base.end_ns,
                       .end_ns = call->base.end_ns,
                       .node = request->node,
                       .is_counted = true};
  sonde_call_count(&posting, SONDE_TALLY_RECEIVE, request->peer, estimate_bytes(request));
}

// Calls that bypass the wrapper post receives like it, which nobody will see complete.
static void note_posting(SondeMpiCall *call, const SondeMpiRequest *request) {
  if (call->base.transfers && request->kind == SONDE_TALLY_RECEIVE)
    sonde_call_note_transfer(&call->base, request->kind, request->peer, estimate_bytes(request));
}

SondeMpiRequest sonde_mpi_describe(const SondeMpiCall *call, const SondeMpiGroup *comm,
                                   SondeTallyKind kind) {
  return (SondeMpiRequest){.comm = comm->handle,
                           .comm_id = comm->id,
                           .comm_serial = comm->serial,
                           .node = call->base.node,
                           .kind = kind,
                           .is_persistent = call->row->is_persistent,
                           .is_active = !call->row->is_persistent};
}

void sonde_mpi_keep_request(SondeMpiCall *call, SondeMpiRequest request) {
  SondeMpiHandle handle = sonde_mpi_read_handle(call->arguments[call->row->request], 0);
  SondeMpiRequest dropped = {0};
  sonde_lock(&lock);
  request.serial = atomic_load_explicit(&last_serial, memory_order_relaxed) + 1;
  atomic_store_explicit(&last_serial, request.serial, memory_order_relaxed);
  Holders *holders = handle ? sonde_map_add(&requests, handle) : NULL;
  if (holders && holders->newer.serial) {
    dropped = holders->older;
    holders->older = holders->newer;
  }
  if (holders)
    holders->newer = request;
  sonde_unlock(&lock);
  count_unseen(call, &dropped);
  note_posting(call, &request);
}

void sonde_mpi_settle_requests(const SondeMpiCall *call) {
  for (uint64_t at = 0; at < requests.n_slots; at++) {
    const Holders *holders = (const Holders *)(requests.words + at * (requests.n_values + 1) + 1);
    count_unseen(call, &holders->newer);
    count_unseen(call, &holders->older);
  }
  sonde_map_clear(&requests);
}

void sonde_mpi_await_collective(SondeMpiCall *call, const SondeMpiRequest *collective) {
  call->awaited.group = collective->comm_id;
  call->awaited.number = collective->number;
  sonde_awaited_add(&call->awaited, collective->peer);
}

typedef enum { LOOK, START, COMPLETE, FREE } Use;

// The request as it was before this use. Its serial is 0 if none up to `most_serial` is known.
static SondeMpiRequest use_request(const SondeMpiCall *call, SondeMpiHandle handle,
                                   uint64_t most_serial, Use use) {
  sonde_lock(&lock);
  Holders *holders = sonde_map_find(&requests, handle);
  SondeMpiRequest *known = NULL, before = {0};
  if (holders)
    known = holders->newer.serial - 1 < most_serial ? &holders->newer : &holders->older;
  if (known && known->serial - 1 < most_serial) {
    before = *known;
    known->is_active = use == LOOK ? known->is_active : use == START;
    known->node = use == START ? call->base.node : known->node;
    if (use == FREE || (use == COMPLETE && !known->is_persistent))
      known->serial = 0;
    if (!holders->newer.serial && !holders->older.serial)
      sonde_map_remove(&requests, holders);
  }
  sonde_unlock(&lock);
  return before;
}

static size_t count_requests(const SondeMpiCall *call) {
  int count = call->row->n_requests ? sonde_mpi_get_int(call, call->row->n_requests) : 1;
  return count > 0 && call->arguments[call->row->request] ? count : 0;
}

void sonde_mpi_free_request(SondeMpiCall *call) {
  SondeMpiRequest request = {0};
  if (count_requests(call))
    request = use_request(call, sonde_mpi_read_handle(call->arguments[call->row->request], 0),
                          UINT64_MAX, FREE);
  call->may_be_bypassed = sonde_mpi_pass_on(call) && !request.is_persistent;
  if (request.is_persistent)
    count_unseen(call, &request);
}

void sonde_mpi_start(SondeMpiCall *call) {
  size_t count = sonde_mpi_pass_on(call) ? count_requests(call) : 0;
  call->may_be_bypassed = call->touches_messages = true;
  if (count > 1)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  for (size_t i = 0; i < count; i++) {
    SondeMpiRequest request = use_request(
        call, sonde_mpi_read_handle(call->arguments[call->row->request], i), UINT64_MAX, START);
    count_unseen(call, &request);
    note_posting(call, &request);
    if (request.kind == SONDE_TALLY_SEND)
      sonde_mpi_count_message(call, &request);
    else if (request.kind == SONDE_TALLY_COLLECTIVE)
      sonde_call_count(&call->base, request.kind, 0, request.bytes);
  }
}

// A call that may complete requests, and so free them.
typedef struct {
  SondeMpiCall *call;
  size_t count;
  SondeWord handles; // A copy from before the call.
  uint64_t most_serial;
} Completion;

static void finish(const Completion *self, size_t index, size_t status_index) {
  SondeMpiCall *call = self->call;
  SondeMpiRequest request =
      use_request(call, sonde_mpi_read_handle(self->handles, index), self->most_serial, COMPLETE);
  if (!request.is_active)
    return;
  if (request.kind == SONDE_TALLY_COLLECTIVE) {
    sonde_mpi_await_collective(call, &request);
  } else if (request.kind == SONDE_TALLY_SEND) {
    sonde_awaited_add(&call->awaited, request.peer); // A send may wait for its receiver.
  } else if (request.lacks_status) {
    sonde_mpi_count_message(call, &request);
  } else {
    SondeMpiStatus status = sonde_mpi_read_status(call->arguments[call->row->status], status_index);
    if (status.source >= 0)
      learn_fill(&request, status.bytes);
    sonde_mpi_count_arrival(call, request, status);
  }
}

// Returns their count.
static size_t finish_completed(const Completion *self) {
  SondeMpiCall *call = self->call;
  const SondeMpiRow *row = call->row;
  if (row->flag && !*(const int *)call->arguments[row->flag])
    return 0;
  // The index is that of one request, or with indices their count. Either may be MPI_UNDEFINED.
  int index = row->index ? *(const int *)call->arguments[row->index] : 0;
  size_t n_done = index < 0 ? 0 : row->indices ? (size_t)index : row->index ? 1 : self->count;
  if (n_done > 1)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  for (size_t i = 0; i < n_done; i++)
    finish(self, row->indices ? (size_t)((const int *)call->arguments[row->indices])[i] : index + i,
           i);
  return n_done;
}

// A test that fails has waited for all that it asked about. A few of them stand for the rest.
static void await_some(const Completion *self) {
  enum { MOST_LOOKS = 8 };
  SondeMpiCall *call = self->call;
  size_t first = self->count > MOST_LOOKS ? call->base.end_ns % self->count : 0;
  for (size_t i = 0; i < self->count && i < MOST_LOOKS; i++) {
    SondeMpiRequest request =
        use_request(call, sonde_mpi_read_handle(self->handles, (first + i) % self->count),
                    self->most_serial, LOOK);
    if (request.is_active && request.kind == SONDE_TALLY_COLLECTIVE)
      sonde_mpi_await_collective(call, &request);
    else if (request.is_active)
      sonde_awaited_add(&call->awaited, request.peer);
  }
}

// Only the requests that complete are looked up.
static void complete(SondeMpiCall *call, size_t count, uint64_t *handles, uint64_t *statuses) {
  Completion self = {call, count, (SondeWord)handles, last_serial};
  if (count)
    memcpy(handles, (const void *)call->arguments[call->row->request],
           count * sonde_mpi.abi.handle_bytes);
  // Receives that bypassed calls complete count where they were posted.
  call->base.transfers = NULL;
  call->touches_messages = true;
  call->may_be_bypassed = sonde_mpi_pass_on_with_status(call, statuses);
  if (call->may_be_bypassed && !finish_completed(&self))
    await_some(&self);
}

void sonde_mpi_complete(SondeMpiCall *call) {
  enum { MOST_WORDS_ON_STACK = 512 };
  const SondeMpiRow *row = call->row;
  size_t count = count_requests(call), n_statuses = row->index && !row->indices ? 1 : count;
  size_t n_words = count + (n_statuses + 1) * SONDE_MPI_STATUS_WORDS;
  uint64_t on_stack[n_words <= MOST_WORDS_ON_STACK ? n_words : 1];
  uint64_t *room = n_words <= MOST_WORDS_ON_STACK ? on_stack : sonde_mpi_thread_get_room(n_words);
  if (room)
    complete(call, count, room, room + count);
  else
    sonde_mpi_pass_on(call);
}
