// Signal-safe. One thread's way into the ledger: it finds and adds nodes and accounts.
#pragma once

#include "../thread.h"
#include "map.h"
#include "trail.h"

struct SondeBookkeeper {
  uint64_t busy_sp; // Of the call that is being entered, or 0.
  uint32_t generation, thread;
  SondeMap nodes, accounts;
  SondeTrail trail;
};

// NULL where the thread is not measured, or was interrupted while it kept its books. `sp` is that
// of the call to count, or 0 in the sampler. The functions below take NULL too.
SondeBookkeeper *sonde_bookkeeper_open(uint64_t sp);
void sonde_bookkeeper_close(SondeBookkeeper *bookkeeper);

// These give 0 when the ledger is full. The path's frames are innermost first.
uint32_t sonde_bookkeeper_add_node(SondeBookkeeper *bookkeeper, uint32_t parent, SondeFrame frame);
uint32_t sonde_bookkeeper_add_path(SondeBookkeeper *bookkeeper, const SondeFrame *frames,
                                   size_t count);

// Adds to the account of the tally's place, kind, subject and size class, or where that cannot be
// had to the one of its kind. Returns the account's index.
uint32_t sonde_bookkeeper_enter(SondeBookkeeper *bookkeeper, const SondeTally *tally);

// Sends tallies that have no call path. They are lost if the channel is full.
void sonde_send_tallies(const SondeTally *tallies, size_t count);
