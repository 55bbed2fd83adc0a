// An event with a state in each thread, or a use for samples of CPU time. Each is one descriptor,
// and any of its functions may be NULL.
#pragma once

#include "preload.h"

typedef struct SondeThread SondeThread;

typedef struct {
  uint64_t time_ns, weight_ns;
  const SondeFrame *frames; // Innermost first.
  size_t n_frames;
} SondeTimeSample;

typedef struct {
  // In the thread that is about to start this one.
  void (*prepare_thread)(SondeThread *thread);
  // These three in the thread itself, with all signals blocked. A child of fork begins again.
  void (*begin_thread)(SondeThread *thread);
  void (*note_sample)(SondeThread *thread, const SondeTimeSample *sample); // Signal-safe.
  void (*end_thread)(SondeThread *thread);
  // In any thread, for each one, as a library is closed.
  void (*forget_code)(SondeThread *thread);
} SondeInstrument;

typedef enum {
  SONDE_INSTRUMENT_BLAME,
  SONDE_INSTRUMENT_MPI,
  SONDE_N_INSTRUMENTS
} SondeInstrumentId;

extern const SondeInstrument sonde_blame_instrument, sonde_mpi_instrument;
static const SondeInstrument *const sonde_instruments[SONDE_N_INSTRUMENTS] = {
    [SONDE_INSTRUMENT_BLAME] = &sonde_blame_instrument,
    [SONDE_INSTRUMENT_MPI] = &sonde_mpi_instrument};

#define SONDE_TELL_INSTRUMENTS(function, ...)                                                      \
  for (size_t instrument = 0; instrument < SONDE_N_INSTRUMENTS; instrument++)                      \
    if (sonde_instruments[instrument]->function)                                                   \
  sonde_instruments[instrument]->function(__VA_ARGS__)
