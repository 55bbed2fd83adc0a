// The messages between ranks whose two ends were both kept.
#pragma once

#include "listing.h"
#include "trace.h"

typedef struct {
  guint64 sent_ns, received_ns; // From the start of the run.
  guint64 bytes;
  guint32 sender, receiver; // Profiles.
} SondeMessage;

// All of a run's SondeMessage, in the order of their sending.
GArray *sonde_match_messages(const SondeDatabase *database);

// Those that are on their way in a region, and have both ends there. `n_left_out` gets about how
// many more arrived there.
GArray *sonde_find_messages(const SondeDatabase *database, SondeTrace *trace,
                            const SondeRegion *region, double *n_left_out);

SondeListing *sonde_list_messages(const SondeDatabase *database, const GArray *messages);

// Like "Only 300 of 2.00 M messages were kept", or NULL if none is missing.
char *sonde_describe_kept_messages(guint count, double n_left_out);
