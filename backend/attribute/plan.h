// Gives a surveyed run its metrics and its tree of contexts, and says how to attribute its samples.
#pragma once

#include "context-map.h"
#include "late-ranks.h"

typedef struct {
  guint64 n_samples, n_partial; // Of those that the program was interrupted or looked at for.
  guint64 cpu_us;
} SondeSampleCounts;

// One process to attribute. They come in the survey's order.
typedef struct {
  gint64 rank, shift_ns;
  guint64 length_ns;
  guint64 file; // Its place in the list.
  guint32 host;
  guint16 is_standing; // Its threads are still there when the run ends.
  guint16 families;    // As the survey has them.
  guint64 first_charge, n_charges;
} SondeAttributionTask;

// A plan is a tuple of these, so that it can go to every member of a team.
enum {
  SONDE_PLAN_FILES,   // The list of measurements.
  SONDE_PLAN_METRICS, // a(usu): a run, a name, and the builder's id.
  SONDE_PLAN_MODULES, // aay: their keys, from id 1.
  SONDE_PLAN_PATHS,   // SondeRunPath
  SONDE_PLAN_LEAVES,  // SondeLeaf, by path.
  SONDE_PLAN_TASKS,
  SONDE_PLAN_CHARGES,
};

// The survey's structures have been analysed.
GVariant *sonde_plan_new(const SondeSurvey *survey, SondeBuilder *builder, SondeContextMap *map,
                         SondeSampleCounts *counts, GError **error);
