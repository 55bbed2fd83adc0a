// The first pass over a run's measurements: its processes, metrics, binaries and call paths.
// Things are numbered as they first appear in the list of files. So surveys of adjoining parts of
// the list, merged in order, equal a survey of all of it.
#pragma once

#include "interner.h"
#include "measurement-list.h"
#include "record/format/measurement.h"
#include "runtime-libraries.h"
#include "struct/structure.h"

typedef struct {
  SondeMeasuredModule measured;
  const char *key;           // Tells it from any other.
  const char *name;          // The path to show, or a region's name.
  const char *binary;        // The path to read.
  SondeStructure *structure; // NULL for all that is not the program's code.
  guint64 cpu_us;            // Spent in its own code. Planning fills this in.
  SondeRuntime runtime;
} SondeRunModule;

typedef struct {
  SondeMeasuredMetric measured;
  guint run;
} SondeRunMetric;

// A call path is its last frame and the path before that. Path 0 is empty.
typedef struct {
  guint32 parent, module;
  guint64 module_offset;
} SondeRunPath;

// Of the samples and tallies that end on a path.
typedef struct {
  guint64 n_samples, cpu_us;
  guint64 n_tallies;
} SondePathLoad;

// As its tally has it. Those that follow it with a peer are the ranks that it awaited.
typedef struct {
  guint64 from_ns, to_ns, ns, group, number;
  guint32 thread, peer;
} SondeRunStay;

typedef struct {
  const SondeMeasurementFile *file;
  GHashTable *facts;
  guint64 first_ns, last_ns; // On the host's monotonic clock.
  gint64 shift_ns;           // From that clock to the run's.
  gint64 rank;
  guint host;
  guint families; // A bit for each SondeMetricFamily of which it has counted anything.
  GArray *stays;
} SondeRunProcess;

typedef struct {
  const GArray *files;
  GStringChunk *strings;
  GPtrArray *processes; // In the end by rank, then by run, then by start.
  GArray *metrics;      // SondeRunMetric
  GPtrArray *modules;   // SondeRunModule, from 1.
  GHashTable *module_ids;
  SondeInterner *paths;  // SondeRunPath
  GArray *loads;         // SondePathLoad, by path.
  GPtrArray *damages;    // A message for each file that could be read only in part.
  GPtrArray *structures; // Borrowed from the modules.
  guint n_runs;
  guint64 start_ns, end_ns; // Since the Unix epoch. Joined runs follow each other.
} SondeSurvey;

// Reads the share of `files` that falls to one member of a team. They must outlive the result.
SondeSurvey *sonde_survey_new(const GArray *files, guint member, guint team_size,
                              const SondeJob *job, GError **error);
void sonde_survey_free(SondeSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeSurvey, sonde_survey_free)

GVariant *sonde_survey_pack(const SondeSurvey *survey);
void sonde_survey_merge(SondeSurvey *survey, GVariant *packed);

// Once all files are in: aligns and sorts the processes, and tells the structures what to find.
void sonde_survey_conclude(SondeSurvey *survey);

// "" for a fact that is missing.
const char *sonde_run_process_get_fact(const SondeRunProcess *process, const char *key);
gint64 sonde_run_process_get_number(const SondeRunProcess *process, const char *key);

// Its `families`, and those that were asked for.
guint sonde_run_process_get_families(const SondeRunProcess *process);
