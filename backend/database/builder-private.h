// Shared by the files of the builder.
#pragma once

#include "builder.h"
#include "interner.h"
#include "output-file.h"

// A metric is stored once for each of these, under the id `metric * SONDE_N_SCOPES + scope`.
enum {
  SONDE_SCOPE_POINT,
  SONDE_SCOPE_FUNCTION,
  SONDE_SCOPE_LEX_AWARE,
  SONDE_SCOPE_EXECUTION,
  SONDE_N_SCOPES
};

// The kinds of identifier that meta.db names.
enum { SONDE_ID_NODE = 1, SONDE_ID_RANK, SONDE_ID_THREAD, SONDE_ID_GPU_STREAM = 6 };

typedef struct {
  const char *name; // From `strings`, so that equal names are equal pointers.
  guint64 module_offset;
  guint32 module, file, line;
  guint32 is_entry;
} SondeFunctionKey;

// Costs by context and metric.
typedef struct {
  SondeInterner *keys; // context << 32 | metric
  GArray *weights;     // guint64
} SondeCostTable;

struct SondeProfileBuilder {
  SondeBuilder *builder;
  SondeProfile who;
  gboolean is_nobody;
  SondeCostTable costs;
  GArray *elements;       // SondeTraceElement: the end of the trace.
  GArray *spilled_blocks; // guint64: where its earlier parts lie in the spill file.
  GArray *tallies;
  guint32 last_context;
};

struct SondeBuilder {
  char *folder;
  SondeFacts *facts;
  gboolean is_import;
  GStringChunk *strings;
  SondeInterner *modules, *files; // const char *
  SondeInterner *functions;       // SondeFunctionKey
  SondeInterner *contexts;        // SondeContext
  GHashTable *copied_files;
  GPtrArray *open_profiles;

  SondeOutputFile profile, trace, weights, spill, tallies;
  GArray *tally_counts; // guint64, by trace line.
  GString *subjects;    // Each ends with a zero byte.
  guint32 n_subjects;
  GArray *identities;  // SondeProfile
  GArray *infos;       // V4ProfileInfo, the summary first.
  GArray *trace_lines; // V4TraceLine
  SondeCostTable sums;
  GArray *slot_by_context; // Scratch for propagation. All zero between uses.
  guint64 first_ns, last_ns;
};

void sonde_cost_table_init(SondeCostTable *table);
void sonde_cost_table_clear(SondeCostTable *table);
void sonde_cost_table_add(SondeCostTable *table, guint32 context, guint32 metric, guint64 weight);

void sonde_builder_write_profile(SondeBuilder *self, const SondeProfileBuilder *profile);
void sonde_builder_write_trace_line(SondeBuilder *self, const SondeProfileBuilder *profile);

void sonde_builder_write_tallies(SondeBuilder *self, const SondeProfileBuilder *profile);

gboolean sonde_builder_finish_tallies(SondeBuilder *self, GError **error);
gboolean sonde_builder_finish_profiles(SondeBuilder *self, GError **error);
gboolean sonde_builder_finish_traces(SondeBuilder *self, GError **error);
gboolean sonde_builder_write_cct(SondeBuilder *self, GError **error);
gboolean sonde_builder_write_meta(SondeBuilder *self, const char *title, GError **error);
gboolean sonde_builder_write_taxonomy(SondeBuilder *self, GError **error);
