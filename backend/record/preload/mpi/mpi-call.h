// One call of an MPI function, and the row of the table that describes the function.
#pragma once

#include "../counting/call.h"
#include "groups.h"
#include "stays.h"

typedef struct SondeMpiCall SondeMpiCall;

// Passes the call on, and counts it.
typedef void SondeMpiAction(SondeMpiCall *call);

// How much a rank puts into a collective.
typedef enum {
  SONDE_MPI_ONE_BLOCK,
  SONDE_MPI_BLOCK_PER_PEER,
  SONDE_MPI_BLOCK_PER_NEIGHBOUR,
} SondeMpiVolume;

typedef struct {
  SondeMpiAction *action;
  // Places of arguments, from 1. A function lacks those that are 0.
  uint8_t comm, window, file;
  uint8_t count, counts, type, types, partitions;
  uint8_t own_count, own_counts, own_type, own_types; // What stands for those under MPI_IN_PLACE.
  uint8_t posted_count;                               // Of a receive. Its type comes next.
  uint8_t destination, source, tag, root;
  uint8_t request, n_requests, status, flag, index, indices;
  uint8_t result, name, operation;

  uint8_t kind;   // SondeTallyKind
  uint8_t volume; // SondeMpiVolume
  bool is_persistent, is_from_root, is_matched;
} SondeMpiRow;

struct SondeMpiCall {
  SondeCall base;
  const SondeMpiRow *row;
  bool is_large;        // Its counts are MPI_Count.
  bool may_be_bypassed; // Later calls like it need not be seen. Its action says so.
  bool touches_messages;
  SondeMpiHandle group; // Of a collective.
  SondeOpenCall *open_call;
  SondeWord result;
  SondeAwaited awaited;
  SondeWord arguments[1 + SONDE_MAX_ARGUMENTS];
};

// Calls the real function. Returns whether that succeeded, and so has vouched for the arguments.
bool sonde_mpi_pass_on(SondeMpiCall *call);

// The same, with a status where the program wants none. `room` is for that.
bool sonde_mpi_pass_on_with_status(SondeMpiCall *call, uint64_t *room);

static inline int sonde_mpi_get_int(const SondeMpiCall *call, unsigned place) {
  return (int)call->arguments[place];
}

static inline int64_t sonde_mpi_get_count(const SondeMpiCall *call, unsigned place) {
  return call->is_large ? call->arguments[place] : sonde_mpi_get_int(call, place);
}

static inline SondeMpiHandle sonde_mpi_get_handle(const SondeMpiCall *call, unsigned place) {
  return sonde_mpi_to_handle(call->arguments[place]);
}

// Its count of its type.
static inline int64_t sonde_mpi_get_bytes(const SondeMpiCall *call) {
  return sonde_mpi_measure(sonde_mpi_get_count(call, call->row->count),
                           sonde_mpi_get_handle(call, call->row->type));
}

// For a call that has only a count and a time.
SondeMpiAction sonde_mpi_time;
// In point-to-point.c.
SondeMpiAction sonde_mpi_exchange, sonde_mpi_probe;
// In requests.c.
SondeMpiAction sonde_mpi_start, sonde_mpi_complete, sonde_mpi_free_request;
// In collectives.c.
SondeMpiAction sonde_mpi_join, sonde_mpi_leave, sonde_mpi_finalize, sonde_mpi_spawn,
    sonde_mpi_access;
// In files.c.
SondeMpiAction sonde_mpi_use_file;
