// MPI's state in one thread. It is made at the thread's first call.
#pragma once

#include "../thread.h"
#include "bypass.h"

typedef struct {
  SondeMpiBypass bypass;
  SondeNest nest;
  bool serves_mpi;      // MPI has started it.
  bool has_nested_call; // MPI has called a wrapped function itself, within the last call.
  SondeOpenCall *open_call, unread_open_call;
  uint64_t *room;
  size_t room_words;
  SondeStay stay;
  uint32_t probed_serial; // Of its last matching probe.
  SondeMpiHandle probed_comm;
} SondeMpiThread;

static inline SondeMpiThread *sonde_mpi_thread_get(void) {
  return sonde_thread ? sonde_thread->instruments[SONDE_INSTRUMENT_MPI] : NULL;
}

// NULL in a thread that is not measured.
SondeMpiThread *sonde_mpi_thread_make(void);

// Scratch memory for the call under way, or NULL.
uint64_t *sonde_mpi_thread_get_room(size_t n_words);

// Whether a frame of the calling thread is part of MPI's own work.
static inline bool sonde_is_inside_mpi(const void *frame) {
  const SondeMpiThread *self = sonde_mpi_thread_get();
  return self && (self->serves_mpi || sonde_nest_holds(&self->nest, frame));
}
