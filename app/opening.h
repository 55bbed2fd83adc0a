// Opens a run on another thread, analysing it first if it needs that. It can begin before there is
// a window to show the result.
#pragma once

#include "insight/study/study.h"
#include "run.h"

typedef struct SondeOpening SondeOpening;

// `path` is a run, or something in one.
SondeOpening *sonde_opening_start(const char *path);

// Builds a study of the runs at `paths` in the user's cache. `n_base` is as in a plan.
SondeOpening *sonde_opening_start_study(SondeStudyKind kind, const GPtrArray *paths, guint n_base);

// Gives up the work, and calls nothing any more.
void sonde_opening_free(SondeOpening *opening);

// Absolute.
const char *sonde_opening_get_folder(const SondeOpening *opening);

// Both are called in the main loop. `done` gets a run or an error, and may free the opening.
typedef struct {
  void (*progress)(gpointer owner, const char *stage, double fraction);
  void (*done)(gpointer owner, SondeRun *run, const GError *error);
  gpointer owner;
} SondeOpeningFollower;

// Call it before the main loop next runs.
void sonde_opening_follow(SondeOpening *opening, SondeOpeningFollower follower);
