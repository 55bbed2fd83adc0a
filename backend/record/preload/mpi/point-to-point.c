// Sends, receives and probes.
#include "messages.h"

#include "../thread.h"

// A matched receive names no communicator. It is that of the thread's last matching probe.
static SondeMpiGroup get_comm(const SondeMpiCall *call) {
  if (call->row->comm)
    return sonde_mpi_get_comm(sonde_mpi_get_handle(call, call->row->comm));
  return sonde_thread
             ? sonde_mpi_recall_comm(sonde_thread->probed_comm, sonde_thread->probed_serial)
             : (SondeMpiGroup){0};
}

static void take_receive(SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  SondeMpiRequest receive = sonde_mpi_describe(call, comm, SONDE_TALLY_RECEIVE);
  if (row->source && sonde_mpi_get_int(call, row->source) == sonde_mpi.abi.proc_null)
    return;
  receive.peer = row->source ? sonde_mpi_find_peer(comm, sonde_mpi_get_int(call, row->source)) : 0;
  if ((receive.lacks_status = row->posted_count && sonde_mpi.abi.kind != SONDE_ABI_OPEN_MPI)) {
    receive.tag = sonde_mpi_get_int(call, row->source + 1);
    receive.bytes = sonde_mpi_measure(sonde_mpi_get_count(call, row->posted_count),
                                      sonde_mpi_get_handle(call, row->posted_count + 1));
  }
  if (row->request)
    sonde_mpi_keep_request(call, receive);
  else
    sonde_mpi_count_arrival(call, receive, sonde_mpi_read_status(call->arguments[row->status], 0));
}

static void take_send(SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  int destination = sonde_mpi_get_int(call, row->destination);
  if (destination == sonde_mpi.abi.proc_null)
    return;
  SondeMpiRequest send = sonde_mpi_describe(call, comm, SONDE_TALLY_SEND);
  send.peer = sonde_mpi_find_peer(comm, destination);
  send.tag = sonde_mpi_get_int(call, row->tag);
  send.bytes = row->partitions ? sonde_mpi_measure(call->arguments[row->count] *
                                                       sonde_mpi_get_int(call, row->partitions),
                                                   sonde_mpi_get_handle(call, row->type))
                               : sonde_mpi_get_bytes(call);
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
  bool has_found = !row->flag || *(const int *)call->arguments[row->flag];
  int source = has_found ? sonde_mpi_read_status(call->arguments[row->status], 0).source
                         : sonde_mpi_get_int(call, row->source);
  sonde_awaited_add(&call->awaited, sonde_mpi_find_peer(&comm, source));
  if (has_found && row->is_matched && sonde_thread) {
    sonde_thread->probed_comm = comm.handle;
    sonde_thread->probed_serial = comm.serial;
  }
}
