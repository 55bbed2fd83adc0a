// What Sonde knows about one of its own runs and the v4 files cannot hold: sonde/run.json.
#pragma once

#include <json-glib/json-glib.h>

#define SONDE_FACTS_FILE "sonde/run.json"

typedef struct {
  char *name;
  char *unit;         // "s", "B", or "" for a count.
  guint64 resolution; // Sample weights that make one unit.
} SondeMetricFacts;

typedef struct {
  char *command;
  guint64 start_ns, end_ns; // Since the Unix epoch.
  guint64 samples;
  GArray *metrics;  // SondeMetricFacts, in the database's order.
  GPtrArray *notes; // What the user should know about the numbers, a sentence each.
  JsonObject *audit;

  // Stamps: the sizes of what the database was made from, and of the files that these describe.
  guint64 measurement_bytes, meta_bytes, trace_bytes, tally_bytes;
} SondeFacts;

SondeFacts *sonde_facts_new(void);
void sonde_facts_free(SondeFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeFacts, sonde_facts_free)

// The arguments need not be valid UTF-8.
void sonde_facts_add_note(SondeFacts *facts, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A member of the audit. One that is missing or of another type, or has no facts, gives 0 or none.
double sonde_facts_get_number(const SondeFacts *facts, const char *key);
GPtrArray *sonde_facts_list_strings(const SondeFacts *facts, const char *key);

// `text` as a JSON string, with its quotes.
char *sonde_quote_json(const char *text);

// Fails with G_FILE_ERROR_NOENT for a database that Sonde did not make.
SondeFacts *sonde_facts_load(const char *folder, GError **error);
gboolean sonde_facts_save(const SondeFacts *facts, const char *folder, GError **error);
