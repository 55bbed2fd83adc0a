// The records of HPCToolkit's database format 4.0 as they lie in the files. All are
// little-endian, may be unaligned, and point to each other by offsets from the file's start.
#pragma once

#include <glib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define V4_RECORD(name, bytes, ...)                                                                \
  typedef struct __attribute__((packed)) {                                                         \
    __VA_ARGS__                                                                                    \
  } name;                                                                                          \
  G_STATIC_ASSERT(sizeof(name) == (bytes))

// A size rounded up to the alignment of sections and their tables.
#define V4_PADDED(bytes) (((bytes) + 7) / 8 * 8)

#define V4_MAGIC "HPCTOOLKIT"
enum { V4_MAJOR = 4, V4_FOOTER_BYTES = 8 };

typedef struct {
  const char *name, *format, *footer;
} V4FileType;
#define V4_META (&(const V4FileType){"meta.db", "meta", "_meta.db"})
#define V4_PROFILE (&(const V4FileType){"profile.db", "prof", "_prof.db"})
#define V4_CCT (&(const V4FileType){"cct.db", "ctxt", "__ctx.db"})
#define V4_TRACE (&(const V4FileType){"trace.db", "trce", "trace.db"})

// Beside trace.db: a 64-bit word for each of its elements, in the same order.
#define SONDE_WEIGHTS_FILE "sonde/weights"
#define SONDE_TALLIES_FILE "sonde/tallies"

// From the top, a word of the weights has a byte each for the metric and the twin.
enum { SONDE_METRIC_SHIFT = 56, SONDE_TWIN_SHIFT = 48 };
#define SONDE_MAX_WEIGHT ((G_GUINT64_CONSTANT(1) << SONDE_TWIN_SHIFT) - 1)

// The sections that follow a file's header.
enum {
  V4_META_GENERAL,
  V4_META_ID_NAMES,
  V4_META_METRICS,
  V4_META_CONTEXTS,
  V4_META_STRINGS,
  V4_META_MODULES,
  V4_META_FILES,
  V4_META_FUNCTIONS,
  V4_META_SECTIONS
};
enum { V4_PROFILE_INFOS, V4_PROFILE_TUPLES, V4_PROFILE_SECTIONS };

enum { V4_SCOPE_CUSTOM, V4_SCOPE_POINT, V4_SCOPE_EXECUTION, V4_SCOPE_TRANSITIVE };
enum { V4_HAS_FUNCTION = 1, V4_HAS_SOURCE = 2, V4_HAS_POINT = 4 };
enum { V4_COMBINE_SUM = 0, V4_FILE_COPIED = 1, V4_PROFILE_SUMMARY = 1, V4_ID_PHYSICAL = 1 };

// clang-format off
V4_RECORD(V4Header, 16, char magic[10], format[4]; guint8 major, minor;);
V4_RECORD(V4Section, 16, guint64 bytes, at;);

V4_RECORD(V4General, 16, guint64 title, description;);
V4_RECORD(V4IdNames, 9, guint64 names; guint8 count;);
V4_RECORD(V4Metrics, 27, guint64 metrics; guint32 n_metrics;
          guint8 metric_stride, instance_stride, summary_stride, unused;
          guint64 scopes; guint16 n_scopes; guint8 scope_stride;);
V4_RECORD(V4Metric, 32, guint64 name, instances, summaries; guint16 n_instances, n_summaries;
          guint32 unused;);
V4_RECORD(V4ScopeInstance, 16, guint64 scope; guint16 id; guint8 unused[6];);
V4_RECORD(V4Summary, 24, guint64 scope, formula; guint8 combine, unused; guint16 id;
          guint32 unused_too;);
V4_RECORD(V4Scope, 16, guint64 name; guint8 type, propagation_index, unused[6];);
V4_RECORD(V4Table, 14, guint64 at; guint32 count; guint16 stride;);
V4_RECORD(V4Path, 16, guint32 flags, unused; guint64 path;); // A module or a source file.
V4_RECORD(V4Function, 40, guint64 name, module, offset, file; guint32 line, flags;);
V4_RECORD(V4Tree, 11, guint64 entries; guint16 count; guint8 stride;);
V4_RECORD(V4Entry, 32, guint64 children_bytes, children; guint32 id; guint16 type, unused;
          guint64 name;);
// Followed by `n_words` 64-bit words: function, file, line, module and offset, as `flags` says.
V4_RECORD(V4Context, 32, guint64 children_bytes, children; guint32 id;
          guint8 flags, relation, lexical_type, n_words; guint16 propagation; guint8 unused[6];);

// Heads the first section of profile.db, cct.db and trace.db.
V4_RECORD(V4List, 13, guint64 at; guint32 count; guint8 stride;);

V4_RECORD(V4ProfileInfo, 48, guint64 n_values, values; guint32 n_contexts, unused;
          guint64 contexts, tuple; guint32 flags, unused_too;);
V4_RECORD(V4ProfileValue, 10, guint16 metric; double value;);
V4_RECORD(V4ProfileIndex, 12, guint32 context; guint64 start;);
V4_RECORD(V4Tuple, 8, guint16 count; guint8 unused[6];);
V4_RECORD(V4Id, 16, guint8 kind, unused; guint16 flags; guint32 logical; guint64 physical;);

V4_RECORD(V4ContextInfo, 32, guint64 n_values, values; guint16 n_metrics; guint8 unused[6];
          guint64 metrics;);
V4_RECORD(V4ContextValue, 12, guint32 profile; double value;);
V4_RECORD(V4ContextIndex, 10, guint16 metric; guint64 start;);

V4_RECORD(V4Traces, 32, V4List list; guint8 unused[3]; guint64 first_ns, last_ns;);
V4_RECORD(V4TraceLine, 24, guint32 profile, unused; guint64 start, end;);
V4_RECORD(V4TraceElement, 12, guint64 time_ns; guint32 context;);
// clang-format on
