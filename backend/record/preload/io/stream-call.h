// One call on a stream of the C library's. Its bytes count when the program hands them over or gets
// them, whatever the buffer does. Macros such as putc_unlocked move bytes with no call at all:
// those are read off the buffer at the stream's next call.
#pragma once

#include "io-call.h"

#include <stdio.h>

typedef struct {
  SondeCall base;
  FILE *stream; // NULL where the call is not counted, as for a stream in memory.
  uint32_t file;
  int64_t macros_wrote, macros_read;
} SondeStreamCall;

// `is_unlocked` says that no other thread uses the stream now.
SondeStreamCall sonde_stream_begin(SondeOrigin origin, SondeBinding *binding, FILE *stream,
                                   bool is_unlocked);

// Set the stream to NULL first if the call has closed it.
void sonde_stream_end(SondeStreamCall *call, SondeTallyKind kind, int64_t bytes);

// Before a stream is closed, and after one is opened.
void sonde_stream_forget(const FILE *stream);

// A byte has been put back, and is not to count when it is read again.
void sonde_stream_owe(const FILE *stream);

// For a function that does not say how much it read. The first gives a mark for the second.
int64_t sonde_stream_mark(const SondeStreamCall *call);
int64_t sonde_stream_measure_since(const SondeStreamCall *call, int64_t mark);
