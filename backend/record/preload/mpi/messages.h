// Counts point-to-point messages, and keeps the two ends of some for the timeline. Sender and
// receiver number them alike, and so choose the same ones: the first, and ever fewer after that,
// or with exact counting all.
#pragma once

#include "requests.h"

// `message` is a send or a receive with its peer, tag and bytes.
void sonde_mpi_count_message(SondeMpiCall *call, const SondeMpiRequest *message);

// Completes a receive from its status.
void sonde_mpi_count_arrival(SondeMpiCall *call, SondeMpiRequest receive, SondeMpiStatus status);
