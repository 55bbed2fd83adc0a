// What the counted calls of a selection add up to. Filters do not change it.
#pragma once

#include "costs.h"
#include "listing.h"

// MPI calls by call site, the dearest first.
enum {
  SONDE_SITE_FUNCTION,
  SONDE_SITE_CALLER,
  SONDE_SITE_PLACE,
  SONDE_SITE_TIME,
  SONDE_SITE_CALLS,
  SONDE_SITE_SENT,
  SONDE_SITE_RECEIVED
};
SondeListing *sonde_list_mpi_sites(const SondeCosts *costs);

// The program's own functions that others waited for, by call site, the dearest first.
SondeListing *sonde_list_wait_causes(const SondeCosts *costs);

// From the least size that occurs to the greatest. A class begins at twice the last.
enum {
  SONDE_SIZE_FROM,
  SONDE_SIZE_TO,
  SONDE_SIZE_MESSAGES,
  SONDE_SIZE_COLLECTIVES,
  SONDE_SIZE_READS,
  SONDE_SIZE_WRITES,
  SONDE_SIZE_BYTES
};
SondeListing *sonde_list_message_sizes(const SondeCosts *costs);
SondeListing *sonde_list_io_sizes(const SondeCosts *costs);

// Point-to-point and one-sided traffic, by sender and then by receiver.
enum { SONDE_PAIR_FROM, SONDE_PAIR_TO, SONDE_PAIR_BYTES, SONDE_PAIR_MESSAGES, SONDE_PAIR_TIME };
SondeListing *sonde_list_pairs(const SondeCosts *costs);

// The most traffic first.
SondeListing *sonde_list_files(const SondeCosts *costs);
