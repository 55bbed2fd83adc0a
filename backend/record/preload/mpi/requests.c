#include "requests.h"

#include "../counting/map.h"
#include "../counting/spin-lock.h"
#include "messages.h"

#include <sys/mman.h>

static atomic_bool lock;
static SondeMap requests = {sizeof(SondeMpiRequest) / sizeof(uint64_t)};
static uint32_t last_serial;

SondeMpiRequest sonde_mpi_describe(const SondeMpiCall *call, const SondeMpiGroup *comm,
                                   SondeTallyKind kind) {
  return (SondeMpiRequest){comm->handle, comm->id, .comm_serial = comm->serial, .kind = kind,
                           .is_persistent = call->row->is_persistent};
}

void sonde_mpi_keep_request(const SondeMpiCall *call, SondeMpiRequest request) {
  SondeMpiHandle handle = sonde_mpi_read_handle(call->arguments[call->row->request], 0);
  sonde_lock(&lock);
  request.serial = ++last_serial | 1u << 31;
  SondeMpiRequest *place = handle ? sonde_map_add(&requests, handle) : NULL;
  if (place)
    *place = request;
  sonde_unlock(&lock);
}

void sonde_mpi_await_collective(SondeMpiCall *call, const SondeMpiRequest *collective) {
  call->awaited.group = collective->comm_id;
  call->awaited.number = collective->number;
  sonde_awaited_add(&call->awaited, collective->peer);
}

// Its serial is 0 if it is not known.
static SondeMpiRequest look_up(SondeMpiHandle handle) {
  sonde_lock(&lock);
  const SondeMpiRequest *known = sonde_map_find(&requests, handle);
  SondeMpiRequest request = known ? *known : (SondeMpiRequest){0};
  sonde_unlock(&lock);
  return request;
}

// Another thread may have been given the handle again already.
static void forget(SondeMpiHandle handle, uint32_t serial) {
  sonde_lock(&lock);
  SondeMpiRequest *known = sonde_map_find(&requests, handle);
  if (known && known->serial == serial)
    sonde_map_remove(&requests, known);
  sonde_unlock(&lock);
}

static size_t count_requests(const SondeMpiCall *call) {
  int count = call->row->n_requests ? sonde_mpi_get_int(call, call->row->n_requests) : 1;
  return count > 0 && call->arguments[call->row->request] ? count : 0;
}

void sonde_mpi_free_request(SondeMpiCall *call) {
  if (count_requests(call)) {
    SondeMpiHandle handle = sonde_mpi_read_handle(call->arguments[call->row->request], 0);
    forget(handle, look_up(handle).serial);
  }
  sonde_mpi_pass_on(call);
}

void sonde_mpi_start(SondeMpiCall *call) {
  size_t count = sonde_mpi_pass_on(call) ? count_requests(call) : 0;
  if (count > 1)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  for (size_t i = 0; i < count; i++) {
    SondeMpiRequest request =
        look_up(sonde_mpi_read_handle(call->arguments[call->row->request], i));
    if (request.kind == SONDE_TALLY_SEND)
      sonde_mpi_count_message(call, &request);
    else if (request.kind == SONDE_TALLY_COLLECTIVE)
      sonde_call_count(&call->base, request.kind, 0, request.bytes);
  }
}

// A request as it was before the call, which frees it.
typedef struct {
  SondeMpiHandle handle;
  SondeMpiRequest request;
} Pending;

static void finish(SondeMpiCall *call, const Pending *pending, size_t status_index) {
  SondeMpiRequest request = pending->request;
  if (!request.serial)
    return;
  if (!request.is_persistent)
    forget(pending->handle, request.serial);
  if (request.lacks_status)
    sonde_mpi_count_message(call, &request);
  else if (request.kind == SONDE_TALLY_RECEIVE)
    sonde_mpi_count_arrival(
        call, request, sonde_mpi_read_status(call->arguments[call->row->status], status_index));
}

static void finish_completed(SondeMpiCall *call, const Pending *pending, size_t count) {
  const SondeMpiRow *row = call->row;
  if (row->flag && !*(const int *)call->arguments[row->flag])
    return;
  // The index is that of one request, or with indices their count. Either may be MPI_UNDEFINED.
  int index = row->index ? *(const int *)call->arguments[row->index] : 0;
  size_t n_done = index < 0 ? 0 : row->indices ? (size_t)index : row->index ? 1 : count;
  if (n_done > 1)
    sonde_call_count(&call->base, SONDE_TALLY_MPI, 0, -1);
  for (size_t i = 0; i < n_done; i++)
    finish(call,
           &pending[row->indices ? (size_t)((const int *)call->arguments[row->indices])[i]
                                 : index + i],
           i);
}

static void complete(SondeMpiCall *call, size_t count, Pending *pending, uint64_t *statuses) {
  bool knows_any = false;
  for (size_t i = 0; i < count; i++) {
    pending[i].handle = call->polled
                            ? call->polled[i]
                            : sonde_mpi_read_handle(call->arguments[call->row->request], i);
    pending[i].request = look_up(pending[i].handle);
    knows_any |= pending[i].request.serial != 0;
    if (pending[i].request.kind == SONDE_TALLY_COLLECTIVE)
      sonde_mpi_await_collective(call, &pending[i].request);
  }
  if (!knows_any) {
    sonde_mpi_pass_on(call);
    return;
  }
  if (sonde_mpi_pass_on_with_status(call, statuses))
    finish_completed(call, pending, count);
  // A test that fails has waited for all that it asked about. A send may wait for its receiver.
  for (size_t i = 0, n_arrived = call->awaited.n_peers; i < count; i++)
    if (pending[i].request.kind == SONDE_TALLY_SEND ||
        (!n_arrived && pending[i].request.kind == SONDE_TALLY_RECEIVE))
      sonde_awaited_add(&call->awaited, pending[i].request.peer);
}

void sonde_mpi_complete(SondeMpiCall *call) {
  enum { MOST_ON_STACK = 128 };
  size_t count = count_requests(call),
         each = sizeof(Pending) / sizeof(uint64_t) + SONDE_MPI_STATUS_WORDS;
  uint64_t on_stack[count <= MOST_ON_STACK ? count * each + 1 : 1];
  uint64_t *room = count <= MOST_ON_STACK ? on_stack : sonde_map_pages(count * each * sizeof *room);
  complete(call, room ? count : 0, (Pending *)room,
           room ? (uint64_t *)((Pending *)room + count) : NULL);
  if (room && room != on_stack)
    syscall(SYS_munmap, room, count * each * sizeof *room);
}
