#include "facts.h"

#include "mapped-file.h"

#include <glib/gi18n.h>

enum { FACTS_VERSION = 3 };

static const struct {
  const char *name;
  gsize offset;
  guint first_version;
} numbers[] = {
    {"start_ns", offsetof(SondeFacts, start_ns)},
    {"end_ns", offsetof(SondeFacts, end_ns)},
    {"samples", offsetof(SondeFacts, samples)},
    {"measurement_bytes", offsetof(SondeFacts, measurement_bytes)},
    {"meta_bytes", offsetof(SondeFacts, meta_bytes)},
    {"trace_bytes", offsetof(SondeFacts, trace_bytes)},
    {"tally_bytes", offsetof(SondeFacts, tally_bytes), 2},
};

static void clear_metric(gpointer data) {
  SondeMetricFacts *metric = data;
  g_free(metric->name);
  g_free(metric->unit);
}

SondeFacts *sonde_facts_new(void) {
  SondeFacts *self = g_new0(SondeFacts, 1);
  self->metrics = g_array_new(FALSE, FALSE, sizeof(SondeMetricFacts));
  g_array_set_clear_func(self->metrics, clear_metric);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  self->audit = json_object_new();
  return self;
}

void sonde_facts_free(SondeFacts *self) {
  g_free(self->command);
  g_array_unref(self->metrics);
  g_ptr_array_unref(self->notes);
  json_object_unref(self->audit);
  g_free(self);
}

void sonde_facts_add_note(SondeFacts *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *note = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_ptr_array_add(self->notes, g_utf8_make_valid(note, -1));
}

// A reader that keeps, unlike JsonReader, the knowledge that something was missing.
typedef struct {
  JsonReader *json;
  gboolean damaged;
} Reader;

static guint64 read_number(Reader *reader, const char *member) {
  json_reader_read_member(reader->json, member);
  gint64 value = json_reader_get_int_value(reader->json);
  reader->damaged |= json_reader_get_error(reader->json) || value < 0;
  json_reader_end_member(reader->json);
  return value;
}

static char *dup_current_string(Reader *reader) {
  const char *value = json_reader_get_string_value(reader->json);
  reader->damaged |= !value;
  return g_strdup(value ? value : "");
}

static char *dup_string(Reader *reader, const char *member) {
  json_reader_read_member(reader->json, member);
  char *value = dup_current_string(reader);
  json_reader_end_member(reader->json);
  return value;
}

static void read_metric(Reader *reader, SondeFacts *self) {
  SondeMetricFacts metric = {dup_string(reader, "name"), dup_string(reader, "unit"),
                             read_number(reader, "resolution")};
  reader->damaged |= metric.resolution == 0;
  g_array_append_val(self->metrics, metric);
}

static void read_note(Reader *reader, SondeFacts *self) {
  g_ptr_array_add(self->notes, dup_current_string(reader));
}

static void read_list(Reader *reader, const char *member, SondeFacts *self,
                      void (*read_item)(Reader *, SondeFacts *)) {
  json_reader_read_member(reader->json, member);
  int count = json_reader_count_elements(reader->json);
  reader->damaged |= count < 0;
  for (int i = 0; i < count; i++) {
    json_reader_read_element(reader->json, i);
    read_item(reader, self);
    json_reader_end_element(reader->json);
  }
  json_reader_end_member(reader->json);
}

static SondeFacts *set_damaged(const char *path, GError **error) {
  sonde_set_damaged(path, error);
  return NULL;
}

// The parser takes a frame of the stack for each level.
static gboolean is_shallow(const char *text) {
  enum { MOST_DEPTH = 64 };
  int depth = 0;
  for (char quote = 0; *text && depth <= MOST_DEPTH; text++)
    if (quote && *text == '\\' && text[1])
      text++;
    else if (quote ? *text == quote : *text == '"')
      quote = (char)(quote ? 0 : '"');
    else if (!quote &&
             strchr("'/#", *text)) // No JSON, though the parser has strings and comments so.
      return FALSE;
    else if (!quote)
      depth = MAX(depth + (*text == '[' || *text == '{') - (*text == ']' || *text == '}'), 0);
  return depth <= MOST_DEPTH;
}

SondeFacts *sonde_facts_load(const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, SONDE_FACTS_FILE, NULL);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error))
    return NULL;
  g_autoptr(JsonNode) root = is_shallow(text) ? json_from_string(text, NULL) : NULL;
  if (!root || !JSON_NODE_HOLDS_OBJECT(root))
    return set_damaged(path, error);

  g_autoptr(JsonReader) json = json_reader_new(root);
  Reader reader = {.json = json};
  guint64 version = read_number(&reader, "version");
  if (version > FACTS_VERSION && !reader.damaged) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” was written by a newer Sonde. Update Sonde to open it"), path);
    return NULL;
  }
  g_autoptr(SondeFacts) self = sonde_facts_new();
  self->command = dup_string(&reader, "command");
  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
    if (version >= numbers[i].first_version)
      G_STRUCT_MEMBER(guint64, self, numbers[i].offset) = read_number(&reader, numbers[i].name);
  read_list(&reader, "metrics", self, read_metric);
  read_list(&reader, "notes", self, read_note);
  JsonNode *audit = json_object_get_member(json_node_get_object(root), "audit");
  if (reader.damaged || !audit || !JSON_NODE_HOLDS_OBJECT(audit))
    return set_damaged(path, error);
  json_object_unref(self->audit);
  self->audit = json_node_dup_object(audit);
  return g_steal_pointer(&self);
}

gboolean sonde_facts_save(const SondeFacts *self, const char *folder, GError **error) {
  g_autoptr(JsonObject) object = json_object_new();
  json_object_set_int_member(object, "version", FACTS_VERSION);
  json_object_set_string_member(object, "command", self->command ? self->command : "");
  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
    json_object_set_int_member(object, numbers[i].name,
                               G_STRUCT_MEMBER(gint64, self, numbers[i].offset));

  JsonArray *metrics = json_array_new();
  for (guint i = 0; i < self->metrics->len; i++) {
    const SondeMetricFacts *metric = &g_array_index(self->metrics, SondeMetricFacts, i);
    JsonObject *item = json_object_new();
    json_object_set_string_member(item, "name", metric->name);
    json_object_set_string_member(item, "unit", metric->unit);
    json_object_set_int_member(item, "resolution", (gint64)metric->resolution);
    json_array_add_object_element(metrics, item);
  }
  json_object_set_array_member(object, "metrics", metrics);
  JsonArray *notes = json_array_new();
  for (guint i = 0; i < self->notes->len; i++)
    json_array_add_string_element(notes, self->notes->pdata[i]);
  json_object_set_array_member(object, "notes", notes);
  json_object_set_object_member(object, "audit", json_object_ref(self->audit));

  g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), object);
  g_autofree char *text = json_to_string(root, TRUE);
  g_autofree char *path = g_build_filename(folder, SONDE_FACTS_FILE, NULL);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

char *sonde_quote_json(const char *text) {
  g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text);
  return json_to_string(node, FALSE);
}

double sonde_facts_get_number(const SondeFacts *self, const char *key) {
  JsonNode *node = self ? json_object_get_member(self->audit, key) : NULL;
  return node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_double(node) : 0;
}

GPtrArray *sonde_facts_list_strings(const SondeFacts *self, const char *key) {
  JsonNode *node = self ? json_object_get_member(self->audit, key) : NULL;
  JsonArray *list = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  GPtrArray *strings = g_ptr_array_new();
  for (guint i = 0; list && i < json_array_get_length(list); i++) {
    const char *item = json_node_get_string(json_array_get_element(list, i));
    g_ptr_array_add(strings, (gpointer)(item ? item : ""));
  }
  return strings;
}
