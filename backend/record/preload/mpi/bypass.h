// Keeps the counting of MPI calls within a budget. While a thread passes it, each of its busiest
// call sites has most calls go straight from the entry stub to MPI. The stub still counts them.
// They are taken to move what the site's last wrapped call moved, and get their time from samples.
#pragma once

#include "bypass-layout.h"
#include "mpi-call.h"

#include "../instrument.h"

typedef struct {
  uint64_t key;
  uint32_t n_passed, limit; // Only the stub raises the first.
  const void *function;
  struct SondeMpiSite *site;
} SondeMpiBypassEntry;

typedef struct {
  uint64_t multiplier;
  _Alignas(1 << SONDE_BYPASS_ENTRY_BITS) SondeMpiBypassEntry entries[1 << SONDE_BYPASS_INDEX_BITS];
} SondeMpiBypassTable;
_Static_assert(sizeof(SondeMpiBypassEntry) == 1 << SONDE_BYPASS_ENTRY_BITS &&
                   offsetof(SondeMpiBypassTable, entries[0].key) == SONDE_BYPASS_KEY &&
                   offsetof(SondeMpiBypassTable, entries[0].n_passed) == SONDE_BYPASS_N_PASSED &&
                   offsetof(SondeMpiBypassTable, entries[0].limit) == SONDE_BYPASS_LIMIT &&
                   offsetof(SondeMpiBypassTable, entries[0].function) == SONDE_BYPASS_FUNCTION,
               "the stubs read it");

typedef struct SondeMpiSite {
  SondeMpiBypassEntry *entry;      // NULL where the place is free.
  uint32_t n_credited, n_numbered; // Of those that have passed.
  uint32_t n_visits;
  uint64_t visited_ns, credited_ns;
  uint64_t recent_calls, recent_ns; // Sums that fade.
  // Of the last wrapped call.
  uint32_t node;
  SondeMpiHandle group; // If it was a collective.
  SondeCallTransfers transfers;
  SondeAwaited awaited;
} SondeMpiSite;

enum { SONDE_MOST_MPI_SITES = 64 };

// All zero is a thread that has its whole budget.
typedef struct {
  SondeMpiBypassTable table;
  bool is_over_budget;
  uint64_t spent_ns, charged_ns; // What time has yet to pay off, and as of when.
  const SondeMpiSite *sampled_site;
  uint32_t sampled_n_passed;
  uint64_t sampled_ns;
  uint32_t n_sites; // Those past this are free.
  SondeMpiSite sites[SONDE_MOST_MPI_SITES];
} SondeMpiBypass;

// Whether any thread has let a call pass that sends or receives, or that may complete a request.
extern atomic_bool sonde_mpi_has_missed_messages;

// Charges a wrapped call to the budget, and lets later ones from its site pass if that is spent.
// `wrapper` is the function that its stub leads to.
void sonde_mpi_bypass_visit(SondeMpiBypass *bypass, const SondeMpiCall *call, const void *wrapper);

// For a recording that counts no MPI calls.
void sonde_mpi_bypass_for_good(SondeMpiBypass *bypass, const SondeCall *call, const void *wrapper);

// Adds the collectives that have passed to their groups' counts.
void sonde_mpi_bypass_number_collectives(SondeMpiBypass *bypass);

// Signal-safe, outside the wrappers. Counts the calls that have passed. Returns the site whose call
// the sample lies in, if any, and sets the time that this has got.
const SondeMpiSite *sonde_mpi_bypass_note_sample(SondeMpiBypass *bypass,
                                                 const SondeTimeSample *sample, uint64_t *ns);

// Counts the calls that have passed, and forgets all sites.
void sonde_mpi_bypass_settle(SondeMpiBypass *bypass);

// From any thread. The next call from each site is wrapped.
void sonde_mpi_bypass_close(SondeMpiBypass *bypass);

// The calling thread's stubs look into this table from now on, or with NULL into an empty one.
void sonde_mpi_bypass_install(SondeMpiBypass *bypass);
