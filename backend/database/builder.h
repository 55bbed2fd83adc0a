// The one builder: whatever makes a database describes it here, and gets HPCToolkit's v4 files
// with Sonde's side files. Samples stream to disk, so memory follows the size of the tree.
#pragma once

#include "facts.h"
#include "model.h"
#include "tally.h"

typedef struct SondeBuilder SondeBuilder;
typedef struct SondeProfileBuilder SondeProfileBuilder;

// `folder` exists and is empty.
SondeBuilder *sonde_builder_new(const char *folder, GError **error);
void sonde_builder_free(SondeBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeBuilder, sonde_builder_free)

// For the caller to fill in, apart from the metrics and the stamps of the database's files.
SondeFacts *sonde_builder_get_facts(SondeBuilder *builder);

// For an import: the result then reads as a database from elsewhere, with no facts and no weights.
void sonde_builder_leave_out_side_files(SondeBuilder *builder);

enum { SONDE_MAX_METRICS = 256 };

// Equal things get one id. Costs are whole numbers, `resolution` of which make one `unit`.
guint32 sonde_builder_add_metric(SondeBuilder *builder, const char *name, const char *unit,
                                 guint64 resolution);
guint32 sonde_builder_add_module(SondeBuilder *builder, const char *path);
guint32 sonde_builder_add_file(SondeBuilder *builder, const char *path);
guint32 sonde_builder_add_function(SondeBuilder *builder, const SondeFunction *function);
guint32 sonde_builder_add_entry(SondeBuilder *builder, SondeEntryType type, const char *name);
guint32 sonde_builder_add_context(SondeBuilder *builder, const SondeContext *context);

// Where the copy of the source file `path` lies in a database, relative to its folder.
char *sonde_builder_dup_copy_path(const char *path);

// Keeps `text` in the database as the content of a source file. Unless that is public, only the
// copy's owner can read it.
gboolean sonde_builder_copy_source(SondeBuilder *builder, guint32 file, GBytes *text,
                                   gboolean is_public, GError **error);

// Several profiles may be open at once. They are stored in the order in which they end. Without
// `who`, the costs count only in the sums: they are of threads that cannot be told apart.
SondeProfileBuilder *sonde_builder_begin_profile(SondeBuilder *builder, const SondeProfile *who);
void sonde_builder_end_profile(SondeBuilder *builder, SondeProfileBuilder *profile);

// Charges a cost to `context` itself. It does not enter the trace.
void sonde_profile_builder_add_cost(SondeProfileBuilder *profile, guint32 context, guint32 metric,
                                    guint64 weight);

// Appends to the trace, in order of time, and charges the element's weight to its context.
void sonde_profile_builder_add_sample(SondeProfileBuilder *profile,
                                      const SondeTraceElement *element);

// Keeps a tally, whose times are like the trace's, and charges its amounts to its metrics.
void sonde_profile_builder_add_tally(SondeProfileBuilder *profile, const SondeTally *tally);

// Names the next subject that a tally of a file can have. They count from 1.
guint32 sonde_builder_add_subject(SondeBuilder *builder, const char *name);

// Reports any failure to write since the builder was made.
gboolean sonde_builder_finish(SondeBuilder *builder, const char *title, GError **error);

// Once it has all its metrics and contexts, a builder can leave profiles to builders in other
// processes. Each of those starts from its description, writes a part into a new folder, and
// answers with what the first needs to append that. The variants that these return are floating.
GVariant *sonde_builder_describe(const SondeBuilder *builder);
SondeBuilder *sonde_builder_new_part(const char *folder, GVariant *description, GError **error);
GVariant *sonde_builder_finish_part(SondeBuilder *part, GError **error);
gboolean sonde_builder_add_part(SondeBuilder *builder, const char *folder, GVariant *part,
                                GError **error);
