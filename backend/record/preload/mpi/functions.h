// The MPI functions that are counted. Include it with FUNCTION(name, ...) defined, where the rest
// initialises a SondeMpiRow. LARGE is for those that have a twin with MPI_Count.

// clang-format off
#define SEND(name, ...) \
  LARGE(name, sonde_mpi_exchange, .count = 2, .type = 3, .destination = 4, .tag = 5, .comm = 6, __VA_ARGS__)
#define SEND_MODE(name, nonblocking) \
  SEND(name) SEND(nonblocking, .request = 7) SEND(name##_init, .request = 7, .is_persistent = true)

SEND_MODE(Send, Isend)
SEND_MODE(Bsend, Ibsend)
SEND_MODE(Ssend, Issend)
SEND_MODE(Rsend, Irsend)
LARGE(Recv, sonde_mpi_exchange, .source = 4, .comm = 6, .status = 7)
LARGE(Irecv, sonde_mpi_exchange, .posted_count = 2, .source = 4, .comm = 6, .request = 7)
LARGE(Recv_init, sonde_mpi_exchange, .posted_count = 2, .source = 4, .comm = 6, .request = 7, .is_persistent = true)
LARGE(Mrecv, sonde_mpi_exchange, .status = 5, .is_matched = true)
LARGE(Imrecv, sonde_mpi_exchange, .posted_count = 2, .request = 5, .is_matched = true)

#define SEND_AND_RECEIVE(name, ...) \
  LARGE(name, sonde_mpi_exchange, .count = 2, .type = 3, .destination = 4, .tag = 5, __VA_ARGS__)
SEND_AND_RECEIVE(Sendrecv, .source = 9, .comm = 11, .status = 12)
SEND_AND_RECEIVE(Isendrecv, .posted_count = 7, .source = 9, .comm = 11, .request = 12)
SEND_AND_RECEIVE(Sendrecv_replace, .source = 6, .comm = 8, .status = 9)
SEND_AND_RECEIVE(Isendrecv_replace, .posted_count = 2, .source = 6, .comm = 8, .request = 9)
FUNCTION(Psend_init, sonde_mpi_exchange, .partitions = 2, .count = 3, .type = 4, .destination = 5,
         .tag = 6, .comm = 7, .request = 9, .is_persistent = true)
FUNCTION(Precv_init, sonde_mpi_exchange, .partitions = 2, .posted_count = 3, .source = 5,
         .comm = 7, .request = 9, .is_persistent = true)

FUNCTION(Probe, sonde_mpi_probe, .source = 1, .comm = 3, .status = 4)
FUNCTION(Iprobe, sonde_mpi_probe, .source = 1, .comm = 3, .flag = 4, .status = 5)
FUNCTION(Mprobe, sonde_mpi_probe, .source = 1, .comm = 3, .status = 5, .is_matched = true)
FUNCTION(Improbe, sonde_mpi_probe, .source = 1, .comm = 3, .flag = 4, .status = 6, .is_matched = true)

#define COMPLETE_SOME(name, ...) FUNCTION(name, sonde_mpi_complete, .n_requests = 1, .request = 2, __VA_ARGS__)
FUNCTION(Start, sonde_mpi_start, .request = 1)
FUNCTION(Startall, sonde_mpi_start, .n_requests = 1, .request = 2)
FUNCTION(Wait, sonde_mpi_complete, .request = 1, .status = 2)
FUNCTION(Test, sonde_mpi_complete, .request = 1, .flag = 2, .status = 3)
COMPLETE_SOME(Waitall, .status = 3)
COMPLETE_SOME(Testall, .flag = 3, .status = 4)
COMPLETE_SOME(Waitany, .index = 3, .status = 4)
COMPLETE_SOME(Testany, .index = 3, .flag = 4, .status = 5)
COMPLETE_SOME(Waitsome, .index = 3, .indices = 4, .status = 5)
COMPLETE_SOME(Testsome, .index = 3, .indices = 4, .status = 5)
FUNCTION(Request_free, sonde_mpi_free_request, .request = 1)

// The communicator is the last argument of the blocking form.
#define COLLECTIVE(name, nonblocking, last, ...) \
  LARGE(name, sonde_mpi_join, .comm = (last), __VA_ARGS__) \
  LARGE(nonblocking, sonde_mpi_join, .comm = (last), .request = (last) + 1, __VA_ARGS__) \
  LARGE(name##_init, sonde_mpi_join, .comm = (last), .request = (last) + 2, .is_persistent = true, __VA_ARGS__)
#define TO_PEERS .volume = SONDE_MPI_BLOCK_PER_PEER
#define TO_NEIGHBOURS .volume = SONDE_MPI_BLOCK_PER_NEIGHBOUR

COLLECTIVE(Barrier, Ibarrier, 1)
COLLECTIVE(Bcast, Ibcast, 5, .count = 2, .type = 3, .root = 4, .is_from_root = true)
COLLECTIVE(Reduce, Ireduce, 7, .count = 3, .type = 4, .root = 6)
COLLECTIVE(Allreduce, Iallreduce, 6, .count = 3, .type = 4)
COLLECTIVE(Scan, Iscan, 6, .count = 3, .type = 4)
COLLECTIVE(Exscan, Iexscan, 6, .count = 3, .type = 4)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, 6, .counts = 3, .type = 4, .operation = 5, TO_PEERS)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, 6, .count = 3, .type = 4, .operation = 5, TO_PEERS)
COLLECTIVE(Gather, Igather, 8, .count = 2, .type = 3, .own_count = 5, .own_type = 6, .root = 7)
COLLECTIVE(Gatherv, Igatherv, 9, .count = 2, .type = 3, .own_counts = 5, .own_type = 7, .root = 8)
COLLECTIVE(Allgather, Iallgather, 7, .count = 2, .type = 3, .own_count = 5, .own_type = 6)
COLLECTIVE(Allgatherv, Iallgatherv, 8, .count = 2, .type = 3, .own_counts = 5, .own_type = 7)
COLLECTIVE(Scatter, Iscatter, 8, .count = 2, .type = 3, .root = 7, .is_from_root = true, TO_PEERS)
COLLECTIVE(Scatterv, Iscatterv, 9, .counts = 2, .type = 4, .root = 8, .is_from_root = true, TO_PEERS)
COLLECTIVE(Alltoall, Ialltoall, 7, .count = 2, .type = 3, .own_count = 5, .own_type = 6, TO_PEERS)
COLLECTIVE(Alltoallv, Ialltoallv, 9, .counts = 2, .type = 4, .own_counts = 6, .own_type = 8, TO_PEERS)
COLLECTIVE(Alltoallw, Ialltoallw, 9, .counts = 2, .types = 4, .own_counts = 6, .own_types = 8, TO_PEERS)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, 7, .count = 2, .type = 3)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, 8, .count = 2, .type = 3)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, 7, .count = 2, .type = 3, TO_NEIGHBOURS)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, 9, .counts = 2, .type = 4, TO_NEIGHBOURS)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, 9, .counts = 2, .types = 4, TO_NEIGHBOURS)

#define DERIVE(name, child) FUNCTION(name, sonde_mpi_join, .comm = 1, .result = (child))
DERIVE(Comm_dup, 2)
DERIVE(Comm_dup_with_info, 3)
DERIVE(Comm_create, 3)
DERIVE(Comm_split, 4)
DERIVE(Comm_split_type, 5)
DERIVE(Intercomm_merge, 3)
DERIVE(Cart_create, 6)
DERIVE(Cart_sub, 3)
DERIVE(Graph_create, 6)
DERIVE(Dist_graph_create, 9)
DERIVE(Dist_graph_create_adjacent, 10)
FUNCTION(Intercomm_create, sonde_mpi_join, .comm = 1)
FUNCTION(Finalize, sonde_mpi_finalize)
FUNCTION(Comm_spawn, sonde_mpi_spawn, .name = 1, .root = 5, .comm = 6)
FUNCTION(Comm_spawn_multiple, sonde_mpi_spawn, .count = 1, .name = 2, .root = 6, .comm = 7)
FUNCTION(Comm_free, sonde_mpi_leave)
FUNCTION(Comm_disconnect, sonde_mpi_leave)

#define ACCESS(name, tally, ...) LARGE(name, sonde_mpi_access, .kind = SONDE_TALLY_##tally, __VA_ARGS__)
#define AT_TARGET .destination = 4, .count = 6, .type = 7
#define FETCHING .destination = 7, .count = 9, .type = 10, .operation = 11, .window = 12
ACCESS(Put, SEND, AT_TARGET, .window = 8)
ACCESS(Rput, SEND, AT_TARGET, .window = 8)
ACCESS(Get, GET, AT_TARGET, .window = 8)
ACCESS(Rget, GET, AT_TARGET, .window = 8)
ACCESS(Accumulate, SEND, AT_TARGET, .window = 9)
ACCESS(Raccumulate, SEND, AT_TARGET, .window = 9)
ACCESS(Get_accumulate, GET, FETCHING)
ACCESS(Rget_accumulate, GET, FETCHING)
FUNCTION(Fetch_and_op, sonde_mpi_access, .kind = SONDE_TALLY_GET, .type = 3, .destination = 4, .operation = 6, .window = 7)
// It always sends, and its type is no MPI_NO_OP.
FUNCTION(Compare_and_swap, sonde_mpi_access, .kind = SONDE_TALLY_GET, .type = 4, .destination = 5, .operation = 4, .window = 7)
LARGE(Win_create, sonde_mpi_join, .comm = 5)
LARGE(Win_allocate, sonde_mpi_join, .comm = 4)
LARGE(Win_allocate_shared, sonde_mpi_join, .comm = 4)
FUNCTION(Win_create_dynamic, sonde_mpi_join, .comm = 2)
FUNCTION(Win_fence, sonde_mpi_join, .window = 2)
FUNCTION(Win_free, sonde_mpi_leave)

#define ON_FILE(name, tally, ...) \
  LARGE(File_##name, sonde_mpi_use_file, .kind = SONDE_TALLY_##tally, .file = 1, __VA_ARGS__)
#define TRANSFER(form, count_place) \
  ON_FILE(read##form, READ, .status = (count_place) + 2) \
  ON_FILE(write##form, WRITE, .count = (count_place), .type = (count_place) + 1)
#define BEGIN(prefix, form, count_place) \
  ON_FILE(prefix##read##form, READ, .count = (count_place), .type = (count_place) + 1) \
  ON_FILE(prefix##write##form, WRITE, .count = (count_place), .type = (count_place) + 1)
#define MANAGE(name, ...) FUNCTION(File_##name, sonde_mpi_use_file, .kind = SONDE_TALLY_FILE, __VA_ARGS__)
TRANSFER(, 3) TRANSFER(_all, 3) TRANSFER(_shared, 3) TRANSFER(_ordered, 3) TRANSFER(_at, 4) TRANSFER(_at_all, 4)
BEGIN(i, , 3) BEGIN(i, _all, 3) BEGIN(i, _shared, 3) BEGIN(i, _at, 4) BEGIN(i, _at_all, 4)
BEGIN(, _all_begin, 3) BEGIN(, _ordered_begin, 3) BEGIN(, _at_all_begin, 4)
MANAGE(open, .name = 2, .result = 5)
MANAGE(close, .result = 1)
MANAGE(sync, .file = 1) MANAGE(set_view, .file = 1) MANAGE(set_size, .file = 1) MANAGE(preallocate, .file = 1)
MANAGE(seek_shared, .file = 1)
MANAGE(read_all_end, .file = 1) MANAGE(read_ordered_end, .file = 1) MANAGE(read_at_all_end, .file = 1)
MANAGE(write_all_end, .file = 1) MANAGE(write_ordered_end, .file = 1) MANAGE(write_at_all_end, .file = 1)

// Only their calls and their time count.
#define TIMED(name) FUNCTION(name, sonde_mpi_time)
TIMED(Init) TIMED(Init_thread)  TIMED(Cancel) TIMED(Request_get_status) TIMED(Buffer_detach)
TIMED(Pready) TIMED(Pready_range) TIMED(Pready_list) TIMED(Parrived)
TIMED(Comm_idup) TIMED(Comm_create_group)
TIMED(Comm_accept) TIMED(Comm_connect) TIMED(File_delete)
TIMED(Win_lock) TIMED(Win_unlock) TIMED(Win_lock_all) TIMED(Win_unlock_all) TIMED(Win_sync)
TIMED(Win_flush) TIMED(Win_flush_all) TIMED(Win_flush_local) TIMED(Win_flush_local_all)
TIMED(Win_post) TIMED(Win_start) TIMED(Win_complete) TIMED(Win_wait) TIMED(Win_test)
    // clang-format on
