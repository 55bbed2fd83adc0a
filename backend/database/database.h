// The one reader: an immutable, memory-mapped HPCToolkit v4 database, Sonde's or anyone else's.
// Any number of threads may read it at once. All of its strings are valid UTF-8.
#pragma once

#include "facts.h"
#include "tally.h"
#include "trace-line.h"

typedef struct SondeDatabase SondeDatabase;

typedef struct {
  const char *name;
  const char *unit; // "s", "µs", "B", or "" for a count.
  double total;
  gboolean is_estimated;
} SondeMetric;

// Each context has a value in each metric, so memory grows with their product.
enum { SONDE_MOST_READ_METRICS = 4096, SONDE_MOST_VALUES = 1 << 29, SONDE_MOST_DEPTH = 1 << 19 };

// It needs meta.db and profile.db whole. Any other file that is damaged is left out, with a note.
SondeDatabase *sonde_database_open(const char *folder, GError **error);

// For one that was made in `folder` from the run in `origin`, which users know it by.
SondeDatabase *sonde_database_open_made_from(const char *folder, const char *origin,
                                             GError **error);
SondeDatabase *sonde_database_ref(SondeDatabase *database);
void sonde_database_unref(SondeDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeDatabase, sonde_database_unref)

// The run as users know it, and where the database's files lie. The two are usually one.
const char *sonde_database_get_folder(const SondeDatabase *database);
const char *sonde_database_get_files_folder(const SondeDatabase *database);

// Whether Sonde may keep files of its own in the run's sonde/ folder.
gboolean sonde_database_is_writable(const SondeDatabase *database);

const char *sonde_database_get_title(const SondeDatabase *database);

// NULL for a database that Sonde did not make.
const SondeFacts *sonde_database_get_facts(const SondeDatabase *database);

// What the user should know about the numbers, a sentence each: first what was damaged and has been
// left out, and then the notes of its facts.
const GPtrArray *sonde_database_get_notes(const SondeDatabase *database);

// Adds a note of the first kind, before any other thread has the database.
void sonde_database_add_damage(SondeDatabase *database, const char *note);

// Metrics that are zero throughout are left out of a database from elsewhere.
const SondeMetric *sonde_database_get_metrics(const SondeDatabase *database, guint *count);
const SondeProfile *sonde_database_get_profiles(const SondeDatabase *database, guint *count);
const SondeContext *sonde_database_get_contexts(const SondeDatabase *database, guint *count);

// 0 where the profiles have no ranks.
guint sonde_database_count_ranks(const SondeDatabase *database);

// For id 0 these give NULL or a record of zeros.
const char *sonde_database_get_module(const SondeDatabase *database, guint32 id);
const SondeSourceFile *sonde_database_get_file(const SondeDatabase *database, guint32 id);
const SondeFunction *sonde_database_get_function(const SondeDatabase *database, guint32 id);

// The path of a source file's copy, or NULL unless that really lies in the database's folder. No
// other file may go into an export: the database chooses the paths.
char *sonde_database_dup_source_copy(const SondeDatabase *database, guint32 file);

#define SONDE_ALL_PROFILES G_MAXUINT

// Adds a profile's inclusive values to `columns[metric][context]`.
gboolean sonde_database_add_inclusive(const SondeDatabase *database, guint profile,
                                      double *const *columns, GError **error);

// FALSE where the database has only sums over its threads.
gboolean sonde_database_has_thread_costs(const SondeDatabase *database);

// Adds a context's inclusive value in each profile. FALSE if cct.db is damaged there.
gboolean sonde_database_add_by_profile(const SondeDatabase *database, guint32 context, guint metric,
                                       double *by_profile);

// Whether it has a trace with samples over some time.
gboolean sonde_database_has_trace(const SondeDatabase *database);
gboolean sonde_database_has_weights(const SondeDatabase *database);

// From the run's start to its end, in nanoseconds since the Unix epoch. FALSE if unknown.
gboolean sonde_database_get_time_range(const SondeDatabase *database, guint64 *start_ns,
                                       guint64 *end_ns);
guint64 sonde_database_count_trace_elements(const SondeDatabase *database);
SondeTraceLine sonde_database_get_trace_line(const SondeDatabase *database, guint profile);

// Only Sonde's own runs have tallies. Their times are from the start of the run.
guint64 sonde_database_count_tallies(const SondeDatabase *database, guint profile);
SondeTally sonde_database_get_tally(const SondeDatabase *database, guint profile, guint64 index);

// The file that a tally's subject names, or NULL.
const char *sonde_database_get_subject(const SondeDatabase *database, guint32 id);
