#include "messages.h"

#include "../counting/bookkeeper.h"
#include "../counting/spin-lock.h"
#include "bypass.h"

// Messages of one communicator and tag keep their order. Those of one lane nearly do.
enum { LANE_BITS = 4, FIRST_KEPT = 256, BURST = 16, MOST_KEPT = 1 << 16 };
enum { MOST_KEPT_OF_ALL = 2000000 };

static atomic_bool lock;
static SondeMap numbers = {1};
static _Atomic uint32_t n_kept;

static uint64_t take_number(uint64_t key) {
  sonde_lock(&lock);
  uint64_t *next = sonde_map_add(&numbers, key), number = next ? (*next)++ : 0;
  sonde_unlock(&lock);
  return number;
}

// Each doubling of the count adds as many again, in bursts that show the program's pattern.
static bool is_chosen(uint64_t number) {
  uint64_t stride = number < FIRST_KEPT ? 1 : 2ull << (63 - __builtin_clzll(number / FIRST_KEPT));
  return (number / BURST & (stride - 1)) == 0;
}

static void keep_end(const SondeMpiCall *call, const SondeMpiRequest *message) {
  bool is_send = message->kind == SONDE_TALLY_SEND;
  uint64_t lane = sonde_mix(message->comm_id, message->tag) >> (64 - LANE_BITS);
  uint64_t number = take_number(((uint64_t)message->peer << LANE_BITS | lane) << 1 | is_send);
  bool keeps_all = sonde_process.settings.mpi == SONDE_MPI_EXACT;
  if ((keeps_all ? n_kept >= MOST_KEPT_OF_ALL : !is_chosen(number) || n_kept >= MOST_KEPT) ||
      !sonde_process_is_counting())
    return;
  n_kept++;
  uint64_t time_ns = is_send ? call->base.start_ns : call->base.end_ns;
  SondeTally end = {time_ns,
                    time_ns,
                    {.transfers = number << LANE_BITS | lane, .bytes = message->bytes},
                    .subject = message->peer,
                    .kind = is_send ? SONDE_TALLY_DEPARTURE : SONDE_TALLY_ARRIVAL};
  sonde_send_tallies(&end, 1);
}

void sonde_mpi_count_message(SondeMpiCall *call, const SondeMpiRequest *message) {
  sonde_call_count(&call->base, message->kind, message->peer, message->bytes);
  if (message->kind == SONDE_TALLY_SEND)
    sonde_stay_note_arrival(0, 0, call->base.start_ns);
  // Once a message has been missed, the two sides would number the rest differently.
  if (message->peer && !sonde_mpi_has_missed_messages)
    keep_end(call, message);
}

void sonde_mpi_count_arrival(SondeMpiCall *call, SondeMpiRequest receive, SondeMpiStatus status) {
  if (status.source < 0)
    return;
  if (!receive.peer) {
    SondeMpiGroup comm = sonde_mpi_recall_comm(receive.comm, receive.comm_serial);
    receive.peer = sonde_mpi_find_peer(&comm, status.source);
  }
  receive.tag = status.tag;
  receive.bytes = status.bytes;
  sonde_awaited_add(&call->awaited, receive.peer);
  sonde_mpi_count_message(call, &receive);
}
