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

// In a scaling study, the row for the time in which a thread had not begun, had ended, or queued.
#define SONDE_NOT_RUNNING_NAME "<not running>"

typedef struct {
  SondeStudyKind kind;
  const char *const *runs; // Their folders, and then NULL.
  SondeDatabase *(*open)(const char *folder, const SondeJob *job, GError **error);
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
  double load_balance, communication;
  // Seconds of those threads: at work, in waits and runtimes, and without a processor.
  double useful, idle, queued;
  double pace; // Of their processors, as the audit has it.
} SondeStudyRun;

// What a comparison knows of a pair of its metrics.
typedef struct {
  double sample;  // The mean weight of one, in the run that has the heaviest. 0 if it is exact.
  double is_main; // 1 for the time in which the runs were sampled, and otherwise 0.
} SondeStudyMetric;

// This reads a study's facts, so keep the answer.
SondeStudyKind sonde_study_get_kind(const SondeDatabase *database);

// SondeStudyRun by profile, and SondeStudyMetric by pair. The database is a study.
GArray *sonde_study_list_runs(const SondeDatabase *database);
GArray *sonde_study_list_metrics(const SondeDatabase *database);

void sonde_study_note(SondeFacts *facts, SondeStudyKind kind, const GArray *runs,
                      const GArray *metrics);

guint sonde_study_count_group(const GArray *runs, guint group);

// The pace is not a number unless each run has one.
SondeStudyRun sonde_study_average(const GArray *runs, guint group);
