#include "stays.h"

#include "../counting/bookkeeper.h"
#include "mpi-thread.h"

enum { LEAST_QUANTUM_NS = 4000000, QUANTA_IN_RUN = 1024, MOST_QUANTA_IN_STAY = 16 };

__attribute__((noinline)) static void send_stay(SondeStay *self, uint64_t group, uint64_t number,
                                                const uint32_t *peers, uint32_t n_peers) {
  SondeTally tallies[1 + SONDE_MAX_AWAITED_PEERS];
  tallies[0] = (SondeTally){
      self->from_ns, self->to_ns, {number, group, .ns = self->ns}, .kind = SONDE_TALLY_STAY};
  for (uint32_t i = 0; i < n_peers; i++)
    tallies[1 + i] = (SondeTally){self->from_ns, self->from_ns, .subject = peers[i],
                                  .kind = SONDE_TALLY_AWAITED};
  sonde_send_tallies(tallies, 1 + n_peers);
  self->ns = 0;
}

static uint64_t get_quantum(SondeStay *self, uint64_t time_ns) {
  self->first_ns = self->first_ns ? self->first_ns : time_ns;
  uint64_t quantum_ns = (time_ns - self->first_ns) / QUANTA_IN_RUN;
  return quantum_ns < LEAST_QUANTUM_NS ? LEAST_QUANTUM_NS : quantum_ns;
}

// `ns` of the stretch were spent in MPI.
static void add(SondeStay *self, uint64_t from_ns, uint64_t to_ns, uint64_t ns, bool is_one_call,
                const SondeAwaited *awaited) {
  uint64_t quantum_ns = get_quantum(self, from_ns);
  bool is_long = is_one_call && ns >= quantum_ns / 2;
  if (self->ns && (is_long || from_ns - self->from_ns > MOST_QUANTA_IN_STAY * quantum_ns))
    send_stay(self, self->last_group, 0, &self->last_peer, self->last_peer != 0);
  self->from_ns = self->ns ? self->from_ns : from_ns;
  self->to_ns = to_ns;
  self->ns += ns;
  self->last_group = awaited->group;
  self->last_peer = awaited->n_peers ? awaited->peers[0] : 0;
  if (is_long || self->ns >= quantum_ns)
    send_stay(self, awaited->group, is_long ? awaited->number : 0, awaited->peers,
              awaited->n_peers);
}

void sonde_stay_add(SondeStay *self, uint64_t start_ns, uint64_t end_ns,
                    const SondeAwaited *awaited) {
  add(self, start_ns, end_ns, end_ns - start_ns, true, awaited);
}

void sonde_stay_add_sampled(SondeStay *self, uint64_t start_ns, uint64_t end_ns,
                            const SondeAwaited *awaited) {
  uint64_t ns = end_ns - start_ns, passed_ns = end_ns - self->to_ns;
  uint64_t length_ns = passed_ns < MOST_QUANTA_IN_STAY * ns ? passed_ns : MOST_QUANTA_IN_STAY * ns;
  if (ns)
    add(self, end_ns - length_ns, end_ns, ns < length_ns ? ns : length_ns, false, awaited);
}

void sonde_stay_note_arrival(uint64_t group, uint64_t number, uint64_t time_ns) {
  enum { MOST_GROUPS = 4096 };
  static _Atomic uint32_t n_groups;
  if (!sonde_mpi_thread_get() || !sonde_process_is_counting())
    return;
  SondeStay *self = &sonde_mpi_thread_get()->stay;
  uint64_t *last_ns = group ? &self->entered_ns[group % SONDE_GROUP_SLOTS] : &self->sent_ns;
  if (time_ns - *last_ns >= get_quantum(self, time_ns) / 2 ||
      (number == 1 && n_groups < MOST_GROUPS && ++n_groups))
    send_stay(&(SondeStay){.from_ns = time_ns, .to_ns = time_ns}, group, number, NULL, 0);
  *last_ns = time_ns;
}
