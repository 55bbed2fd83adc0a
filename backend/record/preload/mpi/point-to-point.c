// Sends, receives and probes.
#include "messages.h"

#include "mpi-thread.h"

// A matched receive names no communicator. It is that of the thread's last matching probe.
static SondeMpiGroup get_comm(const SondeMpiCall *call) {
  if (call->row->comm)
    return sonde_mpi_get_comm(sonde_mpi_get_handle(call, call->row->comm));
  const SondeMpiThread *thread = sonde_mpi_thread_get();
  return thread ? sonde_mpi_recall_comm(thread->probed_comm, thread->probed_serial)
                : (SondeMpiGroup){0};
}

static int64_t measure_buffer(const SondeMpiCall *call, unsigned count) {
  unsigned partitions = call->row->partitions;
  return sonde_mpi_measure(partitions ? call->arguments[count] * sonde_mpi_get_int(call, partitions)
                                      : sonde_mpi_get_count(call, count),
                           sonde_mpi_get_handle(call, count + 1));
}

static void take_receive(SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  SondeMpiRequest receive = sonde_mpi_describe(call, comm, SONDE_TALLY_RECEIVE);
  if (row->source && sonde_mpi_get_int(call, row->source) == sonde_mpi.abi.proc_null)
    return;
  receive.peer = row->source ? sonde_mpi_find_peer(comm, sonde_mpi_get_int(call, row->source)) : 0;
  if (!row->request) {
    sonde_mpi_count_arrival(call, receive, sonde_mpi_read_status(call->arguments[row->status], 0));
    return;
  }
  // MPICH leaves the status of an exchange as it finds it.
  if ((receive.lacks_status = row->destination && sonde_mpi.abi.kind != SONDE_ABI_OPEN_MPI))
    receive.tag = sonde_mpi_get_int(call, row->source + 1);
  receive.bytes = measure_buffer(call, row->posted_count);
  sonde_mpi_keep_request(call, receive);
}

static void take_send(SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  int destination = sonde_mpi_get_int(call, row->destination);
  if (destination == sonde_mpi.abi.proc_null)
    return;
  SondeMpiRequest send = sonde_mpi_describe(call, comm, SONDE_TALLY_SEND);
  send.peer = sonde_mpi_find_peer(comm, destination);
  send.tag = sonde_mpi_get_int(call, row->tag);
  send.bytes = measure_buffer(call, row->count);
  if (row->request && !row->source)
    sonde_mpi_keep_request(call, send);
  if (!row->is_persistent)
    sonde_mpi_count_message(call, &send);
  if (!row->request && !call->awaited.n_peers)
    sonde_awaited_add(&call->awaited, send.peer);
}

void sonde_mpi_exchange(SondeMpiCall *call) {
  uint64_t status[SONDE_MPI_STATUS_WORDS];
  if (!sonde_mpi_pass_on_with_status(call, status))
    return;
  call->may_be_bypassed = !call->row->is_persistent;
  call->touches_messages = true;
  SondeMpiGroup comm = get_comm(call);
  if (call->row->source || call->row->is_matched)
    take_receive(call, &comm);
  if (call->row->destination)
    take_send(call, &comm);
}

void sonde_mpi_probe(SondeMpiCall *call) {
  const SondeMpiRow *row = call->row;
  uint64_t status[SONDE_MPI_STATUS_WORDS];
  if (!sonde_mpi_pass_on_with_status(call, status))
    return;
  SondeMpiGroup comm = get_comm(call);
  call->may_be_bypassed = true;
  bool has_found = !row->flag || *(const int *)call->arguments[row->flag];
  int source = has_found ? sonde_mpi_read_status(call->arguments[row->status], 0).source
                         : sonde_mpi_get_int(call, row->source);
  sonde_awaited_add(&call->awaited, sonde_mpi_find_peer(&comm, source));
  if (has_found && row->is_matched && sonde_mpi_thread_get()) {
    sonde_mpi_thread_get()->probed_comm = comm.handle;
    sonde_mpi_thread_get()->probed_serial = comm.serial;
  }
}
