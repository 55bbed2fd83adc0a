// Several runs of a program side by side, as one database that every view can show. Each run is a
// profile there, and each group of runs has metrics of its own that hold the group's mean.
#pragma once

#include "database/database.h"
#include "job.h"

typedef enum {
  SONDE_NO_STUDY,
  SONDE_COMPARISON,     // Metric 0 is the compared one in the new runs, and 1 in the base. Then the
                        // rest.
  SONDE_STRONG_SCALING, // A metric for each size, the largest first.
  SONDE_WEAK_SCALING,
} SondeStudyKind;

enum { SONDE_MOST_STUDY_RUNS = 200 };
enum { SONDE_GROUP_NEW, SONDE_GROUP_BASE };

typedef struct {
  SondeStudyKind kind;
  GPtrArray *runs;    // SondeDatabase.
  guint n_base;       // Of a comparison: the first so many runs are its base.
  const char *metric; // Of a comparison, in any letter case. NULL takes the main one.
} SondeStudyPlan;

// Makes `folder`, which must not exist. Nothing is left there after a failure.
SondeDatabase *sonde_study_build(const SondeStudyPlan *plan, const char *folder,
                                 const SondeJob *job, GError **error);

// What a study knows of a run beside its costs. A figure that is not known is 0.
typedef struct {
  double group; // As the metrics count them.
  double size;  // Its threads that do more than wait.
  double elapsed;
  double sample; // The mean weight of one, in the compared metric. 0 where that is exact.
  double load_balance, communication;
} SondeStudyRun;

SondeStudyKind sonde_study_get_kind(const SondeDatabase *database);

// SondeStudyRun, by profile. The database is a study.
GArray *sonde_study_list_runs(const SondeDatabase *database);

void sonde_study_note_runs(SondeFacts *facts, SondeStudyKind kind, const GArray *runs);

guint sonde_study_count_group(const GArray *runs, guint group);
