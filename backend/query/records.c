#include "records.h"

#include "database/facts.h"

#include <math.h>

// A large view repeats few values, and finding a number's shortest text is slow.
enum { CACHE_BITS = 14 };

typedef struct {
  double number;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} Spelling;

struct SondeRecords {
  FILE *stream;
  gboolean is_json;
  GPtrArray *leads; // What goes before each cell.
  guint64 n_cells;
  GHashTable *names;
  Spelling *spellings;
};

// A spreadsheet would run a cell that begins like a formula. An apostrophe keeps it text.
static char *quote_csv(const char *text) {
  GString *cell = g_string_new(text);
  char first = text[strspn(text, " ")];
  if (first && strchr("=+-@\t\r", first))
    g_string_prepend_c(cell, '\'');
  if (strpbrk(text, ",\"\r\n")) {
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_c(g_string_prepend_c(cell, '"'), '"');
  }
  return g_string_free(cell, FALSE);
}

static char *encode(const SondeRecords *self, const char *text) {
  return self->is_json ? sonde_quote_json(text) : quote_csv(text);
}

SondeRecords *sonde_records_begin(FILE *stream, SondeRecordFormat format,
                                  const char *const *names) {
  SondeRecords *self = g_new(SondeRecords, 1);
  *self = (SondeRecords){stream,
                         format == SONDE_RECORDS_JSON,
                         g_ptr_array_new_with_free_func(g_free),
                         0,
                         g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_new0(Spelling, 1 << CACHE_BITS)};
  for (guint i = 0; names[i]; i++) {
    g_autofree char *name = encode(self, names[i]);
    const char *comma = i ? "," : "";
    g_ptr_array_add(self->leads, self->is_json ? g_strconcat(i ? "," : "\n{", name, ":", NULL)
                                               : g_strdup(comma));
    if (!self->is_json)
      fprintf(stream, "%s%s", comma, name);
  }
  fputs(self->is_json ? "[" : "\r\n", stream);
  return self;
}

void sonde_records_end(SondeRecords *self) {
  fputs(self->is_json ? "\n]\n" : "", self->stream);
  g_ptr_array_unref(self->leads);
  g_hash_table_unref(self->names);
  g_free(self->spellings);
  g_free(self);
}

static void add_encoded(SondeRecords *self, const char *text) {
  guint column = self->n_cells % self->leads->len;
  if (self->is_json && self->n_cells && !column)
    putc_unlocked(',', self->stream);
  fputs_unlocked(self->leads->pdata[column], self->stream);
  fputs_unlocked(text ? text : self->is_json ? "null" : "", self->stream);
  if (column + 1 == self->leads->len)
    fputs_unlocked(self->is_json ? "}" : "\r\n", self->stream);
  self->n_cells++;
}

void sonde_records_add_text(SondeRecords *self, const char *text) {
  g_autofree char *encoded = text ? encode(self, text) : NULL;
  add_encoded(self, encoded);
}

void sonde_records_add_name(SondeRecords *self, const char *name) {
  char *encoded = g_hash_table_lookup(self->names, name);
  if (name && !encoded)
    g_hash_table_insert(self->names, (gpointer)name, encoded = encode(self, name));
  add_encoded(self, encoded);
}

void sonde_records_add_number(SondeRecords *self, double number) {
  guint64 bits;
  memcpy(&bits, &number, sizeof bits);
  Spelling *known = &self->spellings[bits * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
  if (isfinite(number) && (!*known->text || known->number != number)) {
    known->number = number;
    if (g_ascii_strtod(g_ascii_formatd(known->text, sizeof known->text, "%.15g", number), NULL) !=
        number)
      g_ascii_dtostr(known->text, sizeof known->text, number);
  }
  add_encoded(self, isfinite(number) ? known->text : NULL);
}

void sonde_records_add_integer(SondeRecords *self, gint64 integer) {
  char text[24];
  g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, integer);
  add_encoded(self, integer < 0 ? NULL : text);
}

void sonde_records_add_profile(SondeRecords *self, const SondeProfile *profile) {
  sonde_records_add_integer(self, MAX(profile->rank, 0));
  sonde_records_add_integer(self, profile->thread);
  sonde_records_add_integer(self, profile->gpu_stream);
}
