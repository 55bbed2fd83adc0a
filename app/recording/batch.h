// The runs that one press of Record makes, one after the other: repeats, and a series of sizes.
#pragma once

#include "opening.h"
#include "recording.h"

typedef struct SondeBatch SondeBatch;

SondeBatch *sonde_batch_new(const char *const fields[SONDE_N_FIELDS], gboolean is_weak,
                            GError **error);
void sonde_batch_free(SondeBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeBatch, sonde_batch_free)

// Starts the run after `ended`, or with NULL the first. Gives NULL without an error after the last,
// and after one that failed or was stopped.
SondeRecording *sonde_batch_advance(SondeBatch *batch, SondeRecording *ended, GError **error);

gboolean sonde_batch_has_succeeded(const SondeBatch *batch);

// Like "Recording run 2 of 5…".
char *sonde_batch_dup_progress(const SondeBatch *batch);

// The scaling study of a whole series, or else the last run.
SondeOpening *sonde_batch_open(const SondeBatch *batch);

// It takes two that have succeeded, and are no series.
gboolean sonde_batch_can_compare(const SondeBatch *base, const SondeBatch *new);
SondeOpening *sonde_batch_open_comparison(const SondeBatch *base, const SondeBatch *new);
