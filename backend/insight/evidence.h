// What the rules look at: the time of a selection's threads, context by context. Filters do not
// change it. Without a trace there is only the sum over the threads.
#pragma once

#include "query/balance.h"
#include "query/libraries.h"
#include "query/tally-scan.h"

typedef struct {
  SondeCosts *costs;
  SondeCallTree *tree;
  const SondeFacts *facts;        // NULL for a database from elsewhere.
  SondeLibrary *libraries;        // By scope.
  SondeBalance balance;           // All zero without a trace.
  SondeLens *states;              // NULL if the database measures no time.
  const SondeThreadTime *busiest; // Of the most useful time, or NULL.
  guint n_threads, n_ranks;       // That do more than wait. Both are at least 1.
  double elapsed;                 // Seconds, or 0 if the database measures no time.

  // Seconds, by context. Only what the busiest thread does can shorten the run by getting faster.
  double *useful, *idle, *critical;
  double by_activity[SONDE_N_ACTIVITIES]; // Of all threads.
} SondeEvidence;

// NULL if the job is cancelled.
SondeEvidence *sonde_evidence_new(SondeCosts *costs, const SondeJob *job);
void sonde_evidence_free(SondeEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeEvidence, sonde_evidence_free)

// The own costs by context of the first metric whose name matches, or NULL.
const double *sonde_evidence_find_metric(const SondeEvidence *evidence, const char *pattern);

static inline SondeTallyScan sonde_evidence_scan(const SondeEvidence *evidence, guint32 kinds) {
  return (SondeTallyScan){evidence->tree->database, &evidence->costs->region, kinds};
}

// Seconds by context that others waited for it at the places from `first` to `last`.
double *sonde_evidence_dup_blame(const SondeEvidence *evidence, SondeWaitPlace first,
                                 SondeWaitPlace last);

static inline double *sonde_evidence_new_weights(const SondeEvidence *evidence) {
  return g_new0(double, evidence->tree->n_contexts);
}

// By context: as much of `seconds` as was useful work there, for the average rank.
double *sonde_evidence_new_useful_part(const SondeEvidence *evidence, const double *seconds);

double sonde_evidence_add_up(const SondeEvidence *evidence, const double *weights);

// The seconds of useful work that the busiest thread has over the mean. There must be one.
double sonde_evidence_measure_lead(const SondeEvidence *evidence);
