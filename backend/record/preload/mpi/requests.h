// What is known of a request between the call that makes it and those that start or complete it.
#pragma once

#include "mpi-call.h"

typedef struct {
  SondeMpiHandle comm;
  uint64_t comm_id;
  uint64_t serial;            // Later requests have higher ones.
  uint64_t number;            // Of a collective in its communicator, or 0.
  int64_t bytes;              // Of a receive, the room that it has.
  uint32_t comm_serial, peer; // A receive from any source has no peer.
  int tag;
  uint32_t node; // Of the call that has made or last started it.
  uint8_t kind;  // SondeTallyKind
  bool is_persistent, is_active, lacks_status;
} SondeMpiRequest;

// A request of the call's, on that communicator.
SondeMpiRequest sonde_mpi_describe(const SondeMpiCall *call, const SondeMpiGroup *comm,
                                   SondeTallyKind kind);

// Keeps it under the handle that the call has just made.
void sonde_mpi_keep_request(SondeMpiCall *call, SondeMpiRequest request);

// Counts an estimate for each receive that may have been completed by a call that was bypassed.
void sonde_mpi_settle_requests(const SondeMpiCall *call);

void sonde_mpi_await_collective(SondeMpiCall *call, const SondeMpiRequest *collective);
