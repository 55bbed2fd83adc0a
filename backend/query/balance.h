// How each rank spends its time, and the efficiencies that follow, as the POP centre defines them.
// Useful time is computing and I/O. It comes from the trace, so it works for any traced database.
#pragma once

#include "lens.h"
#include "listing.h"
#include "sheet.h"

// From COMPUTING on, the columns are in the order of SondeActivity.
enum { SONDE_BALANCE_RANK, SONDE_BALANCE_THREAD, SONDE_BALANCE_THREADS, SONDE_BALANCE_COMPUTING };
enum {
  SONDE_LOAD_BALANCE,
  SONDE_COMMUNICATION_EFFICIENCY,
  SONDE_PARALLEL_EFFICIENCY,
  SONDE_EFFICIENCY_ELAPSED
};

static inline guint sonde_balance_column(SondeActivity activity) {
  return SONDE_BALANCE_COMPUTING + activity - SONDE_ACTIVITY_COMPUTING;
}

typedef struct {
  guint32 profile;
  const SondeProfile *who;
  double seconds[SONDE_N_ACTIVITIES];
  double running;
} SondeThreadTime;

static inline double sonde_thread_time_get_useful(const SondeThreadTime *thread) {
  return thread->seconds[SONDE_ACTIVITY_COMPUTING] + thread->seconds[SONDE_ACTIVITY_IO];
}

typedef struct {
  GArray *threads;    // SondeThreadTime, by rank, without those that hardly ever run.
  double *ns_by_cell; // Of those threads.
  SondeLens *states;
  // A row for each rank, with the mean seconds of its threads, or with one rank for each thread.
  SondeListing *units;
  SondeListing *efficiency; // One row.
} SondeBalance;

// There must be a trace.
gboolean sonde_balance_measure(SondeBalance *balance, const SondeCosts *costs, const SondeJob *job,
                               GError **error);
void sonde_balance_clear(SondeBalance *balance);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeBalance, sonde_balance_clear)

static inline double sonde_balance_get_efficiency(const SondeBalance *balance, guint which) {
  return sonde_listing_get(balance->efficiency, 0)->cells[which].number;
}

// Like "rank 3", or in its short form "3".
char *sonde_balance_dup_label(const SondeBalance *balance, guint row, gboolean is_short);
