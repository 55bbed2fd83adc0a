// Picks the one rank that concludes a job, once all have finished. No rank waits, takes a lock or
// lists a folder, and all together make about two calls for each rank.
//
// Rank 0 begins with the duty, and hands it on to the next rank by making that one's entry in
// `finished/`. A rank that finishes makes its own. Whichever of the two finds the entry there has
// the duty, and goes on to the next.
#pragma once

#include "launch.h"

typedef struct {
  const char *folder;
  const SondeLaunch *launch;
  double fraction;   // Of the ranks, that take part.
  gint64 most_ranks; // The job is concluded without waiting for any past this many.
} SondeJobEnd;

// Says that this rank has closed its files, whose names are `files`. Returns whether it is the one.
// Without a size, the job ends before the first rank that has not started.
gboolean sonde_job_end_arrive(const SondeJobEnd *job, const GPtrArray *files);

typedef struct {
  GPtrArray *files; // Names, which a listing may not show yet.
  guint64 bytes;
  gint64 n_ranks; // One more than `most_ranks` at most.
} SondeJobFiles;

// What the ranks have left.
SondeJobFiles sonde_job_end_list_files(const SondeJobEnd *job);
