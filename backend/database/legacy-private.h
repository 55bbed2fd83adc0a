// Shared by the files of the legacy import.
#pragma once

#include "builder.h"
#include "legacy.h"

typedef enum {
  SONDE_LEGACY_ROOT,
  SONDE_LEGACY_FRAME,     // PF
  SONDE_LEGACY_INLINED,   // Pr
  SONDE_LEGACY_LOOP,      // L
  SONDE_LEGACY_CALL,      // C
  SONDE_LEGACY_STATEMENT, // S
} SondeLegacyKind;

// An element of the XML's tree. Element 0 is the root, and a parent precedes its children.
typedef struct {
  guint32 parent;
  guint32 frame; // The element whose stored exclusive cost covers this one.
  guint32 id;    // Its row in the per-thread files, from 1.
  guint32 context, file;
  SondeLegacyKind kind;
} SondeLegacyElement;

typedef struct {
  guint32 element;
  double value;
} SondeLegacyValue;

// A metric that adds up. Its arrays go by side: inclusive, then exclusive.
typedef struct {
  char *name;
  GArray *values[2]; // SondeLegacyValue
  gint columns[2];   // In the per-thread files, or -1.
  double total;
  guint64 resolution;
  guint32 id; // The builder's. Only metrics with a total have one.
} SondeLegacyMetric;

typedef struct {
  const char *folder;
  const SondeJob *job;
  char **damage;
  SondeBuilder *builder;
  char *title;
  GArray *elements;
  GPtrArray *metrics;
  GHashTable *context_by_trace_id;
  GPtrArray *copies; // By the builder's file id: a path relative to the folder, or NULL.
  double trace_ticks_per_second;
} SondeLegacy;

gboolean sonde_legacy_read_xml(SondeLegacy *self, GError **error);

// Finds what each element costs by itself, and charges that to `profile`. Both arrays go by
// element, and `exclusive` may be NULL. `rounding` is the relative error of their values.
void sonde_legacy_charge(const SondeLegacy *self, const SondeLegacyMetric *metric,
                         const double *inclusive, const double *exclusive, double rounding,
                         SondeProfileBuilder *profile);

// The context of a call that the database leaves out, or of a place that it does not name.
guint32 sonde_legacy_add_unknown(const SondeLegacy *self, guint32 parent, const char *name);

// A thread's parts of the side files. Either may be NULL.
typedef struct {
  gint64 rank, thread;
  GBytes *costs, *trace;
  const char *costs_name, *trace_name; // Of their files.
} SondeLegacyThread;

// SondeLegacyThread, in order of rank and thread.
GArray *sonde_legacy_list_threads(const SondeLegacy *legacy, GError **error);
void sonde_legacy_add_damage(const SondeLegacy *legacy, const char *name);
