// Calls that a whole communicator or window takes part in, and one-sided access.
#include "requests.h"

#include "../../launch/loadability.h"
#include "mpi-thread.h"

static int64_t read_count(const SondeMpiCall *call, unsigned place, int index) {
  SondeWord array = call->arguments[place];
  return call->is_large ? ((const int64_t *)array)[index] : ((const int *)array)[index];
}

// MPI ignores the arguments for sending on a rank that sends nothing, so they may be anything.
static bool sends(const SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  if (!row->root)
    return row->count || row->counts;
  int root = sonde_mpi_get_int(call, row->root);
  if (row->is_from_root)
    return root == (comm->is_inter ? sonde_mpi.abi.root : comm->rank);
  return root >= 0;
}

// The size of the rank's send buffer, or -1 if it has none.
static int64_t measure_contribution(const SondeMpiCall *call, const SondeMpiGroup *comm) {
  const SondeMpiRow *row = call->row;
  if (!sends(call, comm))
    return -1;
  bool is_in_place =
      (row->own_type || row->own_types) && call->arguments[1] == sonde_mpi.abi.in_place;
  unsigned count = is_in_place ? row->own_count : row->count,
           counts = is_in_place ? row->own_counts : row->counts;
  unsigned type = is_in_place ? row->own_type : row->type,
           types = is_in_place ? row->own_types : row->types;
  int n_blocks = row->volume == SONDE_MPI_BLOCK_PER_NEIGHBOUR ? sonde_mpi_count_neighbours(comm)
                 : row->volume == SONDE_MPI_BLOCK_PER_PEER    ? comm->n_peers
                                                              : 1;
  // A reduction is scattered over the rank's own group.
  if (row->operation && row->volume == SONDE_MPI_BLOCK_PER_PEER && comm->is_inter)
    sonde_mpi.comm_size(comm->handle, &n_blocks);
  if (count)
    return sonde_mpi_measure(sonde_mpi_get_count(call, count) * n_blocks,
                             sonde_mpi_get_handle(call, type));
  int64_t sum = 0;
  for (int i = 0; i < n_blocks; i++) {
    int64_t block = read_count(call, counts, row->volume == SONDE_MPI_ONE_BLOCK ? comm->rank : i);
    sum +=
        types ? sonde_mpi_measure(block, sonde_mpi_read_handle(call->arguments[types], i)) : block;
  }
  return types ? sum : sonde_mpi_measure(sum, sonde_mpi_get_handle(call, type));
}

void sonde_mpi_join(SondeMpiCall *call) {
  const SondeMpiRow *row = call->row;
  if (!sonde_mpi_pass_on(call))
    return;
  SondeMpiGroup group = row->comm ? sonde_mpi_get_comm(sonde_mpi_get_handle(call, row->comm))
                                  : sonde_mpi_get_window(sonde_mpi_get_handle(call, row->window));
  if (sonde_mpi_thread_get())
    sonde_mpi_bypass_number_collectives(&sonde_mpi_thread_get()->bypass);
  sonde_mpi_count_collectives(&group, 1);
  call->group = group.handle;
  call->may_be_bypassed = !row->result && !row->is_persistent;
  sonde_stay_note_arrival(group.id, group.n_collectives, call->base.start_ns);
  if (row->result)
    sonde_mpi_add_child(&group, sonde_mpi_read_handle(call->arguments[row->result], 0));
  SondeMpiRequest request = sonde_mpi_describe(call, &group, SONDE_TALLY_COLLECTIVE);
  request.bytes = measure_contribution(call, &group);
  request.number = row->is_persistent ? 0 : group.n_collectives;
  // Where data comes from the root, the others wait for that alone.
  if (row->is_from_root && request.bytes < 0)
    request.peer = sonde_mpi_find_peer(&group, sonde_mpi_get_int(call, row->root));
  if (row->request)
    sonde_mpi_keep_request(call, request);
  else
    sonde_mpi_await_collective(call, &request);
  if (!row->is_persistent)
    sonde_call_count(&call->base, SONDE_TALLY_COLLECTIVE, 0, request.bytes);
}

void sonde_mpi_leave(SondeMpiCall *call) {
  if (call->arguments[1])
    sonde_mpi_forget_group(sonde_mpi_read_handle(call->arguments[1], 0));
  sonde_mpi_pass_on(call);
}

void sonde_mpi_finalize(SondeMpiCall *call) {
  call->awaited.group = SONDE_WORLD_GROUP;
  call->awaited.number = INT64_MAX;
  sonde_mpi_pass_on(call);
  if (sonde_mpi_thread_get())
    sonde_mpi_bypass_settle(&sonde_mpi_thread_get()->bypass);
  sonde_mpi_settle_requests(call);
  sonde_stay_note_arrival(call->awaited.group, call->awaited.number, call->base.start_ns);
}

// Only the root's commands count. Where there is a count, they come as an array.
void sonde_mpi_spawn(SondeMpiCall *call) {
  const SondeMpiRow *row = call->row;
  if (!sonde_mpi_pass_on(call) || sonde_mpi_get_comm(sonde_mpi_get_handle(call, row->comm)).rank !=
                                      sonde_mpi_get_int(call, row->root))
    return;
  const char *const *commands = row->count ? (const char *const *)call->arguments[row->name]
                                           : (const char *const *)&call->arguments[row->name];
  uint64_t obstacle = SONDE_UNLOADABLE_SPAWNED;
  for (int i = 0; i < (row->count ? sonde_mpi_get_int(call, row->count) : 1); i++)
    sonde_send_masked(SONDE_MESSAGE_UNMEASURED, &obstacle, sizeof obstacle, commands[i],
                      strlen(commands[i]) + 1);
}

// An accumulation that fetches and changes nothing may have anything for its origin's arguments.
// So sizes are those at the target.
void sonde_mpi_access(SondeMpiCall *call) {
  const SondeMpiRow *row = call->row;
  int target = sonde_mpi_get_int(call, row->destination);
  call->may_be_bypassed = sonde_mpi_pass_on(call);
  if (!call->may_be_bypassed || target == sonde_mpi.abi.proc_null)
    return;
  SondeMpiGroup window = sonde_mpi_get_window(sonde_mpi_get_handle(call, row->window));
  uint32_t peer = sonde_mpi_find_peer(&window, target);
  int64_t bytes = sonde_mpi_measure(row->count ? sonde_mpi_get_count(call, row->count) : 1,
                                    sonde_mpi_get_handle(call, row->type));
  sonde_call_count(&call->base, row->kind, peer, bytes);
  if (row->operation && sonde_mpi_get_handle(call, row->operation) != sonde_mpi.abi.no_op)
    sonde_call_count(&call->base, SONDE_TALLY_SEND, peer, bytes);
}
