// Shared by the files of the reader.
#pragma once

#include "database.h"
#include "mapped-file.h"

#define SONDE_NO_INDEX G_MAXUINT32

// The ids under which a metric's inclusive values are stored, or SONDE_NO_INDEX.
typedef struct {
  guint32 in_profiles, in_summary;
} SondeMetricIds;

typedef struct {
  const V4ProfileInfo *info;
  const V4TraceElement *trace;
  guint64 trace_length;
  guint64 first_weight;
  const SondeTally *tallies;
  guint64 n_tallies;
  _Atomic guint64 longest_ns; // 0 until it is first needed.
} SondeProfileData;

struct SondeDatabase {
  char *folder, *origin;
  SondeMappedFile meta, profile, cct, trace;
  GMappedFile *weights, *tallies;
  GPtrArray *subjects;
  SondeFacts *facts;
  GPtrArray *repaired_strings;
  GPtrArray *notes;
  guint n_damages;

  const char *title;
  GPtrArray *id_names;
  GArray *metrics, *metric_ids;
  GArray *modules, *files, *functions, *contexts;
  GArray *stored_ids; // By context.
  guint32 n_stored_ids;
  guint32 *context_by_stored_id; // SONDE_NO_INDEX where meta.db does not list the id.

  guint32 *context_by_traced_id; // 0 there, and for what stands for doing nothing.

  const V4ProfileInfo *summary;
  GArray *profiles, *profile_data;
  GArray *profile_by_stored_index;
  guint32 *metric_by_profile_id, *metric_by_summary_id;
  guint64 first_ns, last_ns, n_trace_elements;
};

// In the order in which they depend on each other.
gboolean sonde_database_check_cct(const SondeDatabase *self, GError **error);
gboolean sonde_database_read_metrics(SondeDatabase *self, GError **error);
gboolean sonde_database_read_tree(SondeDatabase *self, GError **error);
gboolean sonde_database_read_profiles(SondeDatabase *self, GError **error);
gboolean sonde_database_read_traces(SondeDatabase *self, GError **error);
gboolean sonde_database_read_tallies(SondeDatabase *self, GError **error);

// A string of meta.db as valid UTF-8, or NULL.
const char *sonde_database_read_string(SondeDatabase *self, guint64 at);
