// Tells when a thread was inside MPI and for whom, so that analysis can find who caused the wait.
// A long call is a stay of its own. Short ones are added up, and a stay of those is put down to the
// call that fills it, which makes each as likely as it is long. The measure of "long" grows with
// the run, so that the stays grow only with the logarithm of its length.
#pragma once

#include <stdint.h>

enum { SONDE_MAX_AWAITED_PEERS = 32, SONDE_GROUP_SLOTS = 8 };

typedef struct {
  uint64_t group;  // The id of a collective's communicator, or 0.
  uint64_t number; // Of the collective there, from 1.

  uint32_t n_peers;
  uint32_t peers[SONDE_MAX_AWAITED_PEERS];
} SondeAwaited;

// The short calls that have not been sent yet. All zero is none.
typedef struct {
  uint64_t first_ns; // Of the thread's first call ever.
  uint64_t from_ns, to_ns, ns;
  uint64_t last_group;
  uint32_t last_peer;
  uint64_t sent_ns, entered_ns[SONDE_GROUP_SLOTS]; // The last, and by a hash of the group.
} SondeStay;

static inline void sonde_awaited_add(SondeAwaited *awaited, uint32_t peer) {
  if (peer && awaited->n_peers < SONDE_MAX_AWAITED_PEERS)
    awaited->peers[awaited->n_peers++] = peer;
}

void sonde_stay_add(SondeStay *stay, uint64_t start_ns, uint64_t end_ns,
                    const SondeAwaited *awaited);

// The same for a sample, which stands for calls since the last stay.
void sonde_stay_add_sampled(SondeStay *stay, uint64_t start_ns, uint64_t end_ns,
                            const SondeAwaited *awaited);

// Tells of a collective that the thread enters, or without a group of a send, if it is the first or
// comes after a pause. Others may have waited long for just that.
void sonde_stay_note_arrival(uint64_t group, uint64_t number, uint64_t time_ns);
