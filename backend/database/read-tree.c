// Reads the modules, files, functions and the context tree of meta.db.
#include "database-private.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct {
  guint64 at, end;
  guint32 parent;
} Siblings;

typedef struct {
  SondeDatabase *database;
  const V4Table *modules, *files, *functions;
  GArray *pending; // Siblings that have yet to be read, innermost last.
} Reader;

// Turns a pointer into a table into a 1-based id.
static gboolean resolve(const V4Table *table, guint64 pointer, guint32 *id) {
  *id = 0;
  if (!pointer)
    return TRUE;
  if (!table->count || pointer < table->at || (pointer - table->at) % table->stride ||
      (pointer - table->at) / table->stride >= table->count)
    return FALSE;
  *id = (pointer - table->at) / table->stride + 1;
  return TRUE;
}

static gboolean read_module(Reader *reader, const void *record) {
  const char *path = sonde_database_read_string(reader->database, ((const V4Path *)record)->path);
  g_array_append_val(reader->database->modules, path);
  return path != NULL;
}

static gboolean read_file(Reader *reader, const void *record) {
  const V4Path *stored = record;
  SondeSourceFile file = {.path = sonde_database_read_string(reader->database, stored->path)};
  if (!file.path)
    return FALSE;
  // A copy lies under src/ at its original path.
  if (stored->flags & V4_FILE_COPIED && g_str_has_prefix(file.path, "src/")) {
    file.copy = file.path;
    file.path += strlen(g_str_has_prefix(file.path, "src/./") ? "src/./" : "src");
  }
  g_array_append_val(reader->database->files, file);
  return TRUE;
}

static gboolean read_function(Reader *reader, const void *record) {
  const V4Function *stored = record;
  SondeFunction function = {.module_offset = stored->offset, .line = stored->line};
  if (stored->name && !(function.name = sonde_database_read_string(reader->database, stored->name)))
    return FALSE;
  if (!resolve(reader->modules, stored->module, &function.module) ||
      !resolve(reader->files, stored->file, &function.file))
    return FALSE;
  g_array_append_val(reader->database->functions, function);
  return TRUE;
}

static const V4Table *read_table(Reader *reader, guint section, gsize record_bytes, GArray *into,
                                 gboolean (*read_record)(Reader *, const void *)) {
  const SondeMappedFile *meta = &reader->database->meta;
  const V4Table *table = sonde_mapped_file_get_section(meta, section, sizeof *table);
  const void *records = table ? sonde_mapped_file_get_array(meta, table->at, table->count,
                                                            table->stride, record_bytes)
                              : NULL;
  if (!records)
    return NULL;
  g_array_set_size(into, 1);
  for (guint32 i = 0; i < table->count; i++)
    if (!read_record(reader, sonde_array_element(records, i, table->stride)))
      return NULL;
  return table;
}

static gboolean add_context(Reader *reader, const SondeContext *context, guint32 stored_id,
                            guint64 children, guint64 children_bytes) {
  SondeDatabase *self = reader->database;
  guint32 index = self->contexts->len;
  // More contexts than the file has room for means that the tree has a cycle.
  if (index > self->meta.size / sizeof(V4Context) ||
      !sonde_mapped_file_get_array(&self->meta, children, children_bytes, 1, 1))
    return FALSE;
  g_array_append_vals(self->contexts, context, 1);
  g_array_append_val(self->stored_ids, stored_id);
  Siblings siblings = {children, children + children_bytes, index};
  if (children_bytes)
    g_array_append_val(reader->pending, siblings);
  return TRUE;
}

static gboolean read_words(const Reader *reader, const V4Context *stored, SondeContext *context) {
  guint64 words[5] = {0}, *word = words;
  memcpy(words, stored + 1, MIN(stored->n_words, G_N_ELEMENTS(words)) * sizeof *words);
  gboolean ok = TRUE;
  if (stored->flags & V4_HAS_FUNCTION)
    ok &= resolve(reader->functions, *word++, &context->function);
  if (stored->flags & V4_HAS_SOURCE) {
    ok &= resolve(reader->files, *word++, &context->file);
    context->line = (guint32)*word++;
  }
  if (stored->flags & V4_HAS_POINT) {
    ok &= resolve(reader->modules, *word++, &context->module);
    context->module_offset = *word++;
  }
  return ok && word - words <= stored->n_words;
}

static gboolean read_next_context(Reader *reader) {
  Siblings *siblings = &g_array_index(reader->pending, Siblings, reader->pending->len - 1);
  const V4Context *stored = sonde_mapped_file_get(&reader->database->meta, V4Context, siblings->at);
  if (!stored)
    return FALSE;
  siblings->at += sizeof *stored + stored->n_words * sizeof(guint64);
  if (siblings->at > siblings->end)
    return FALSE;
  // A later minor version may add kinds and relations. These stand-ins keep their cost.
  SondeContext context = {.parent = siblings->parent,
                          .kind = MIN(stored->lexical_type, SONDE_CONTEXT_INSTRUCTION),
                          .relation = MIN(stored->relation, SONDE_RELATION_INLINED)};
  if (siblings->at == siblings->end)
    g_array_set_size(reader->pending, reader->pending->len - 1);
  return read_words(reader, stored, &context) &&
         add_context(reader, &context, stored->id, stored->children, stored->children_bytes);
}

static gboolean read_entry(Reader *reader, const V4Entry *entry) {
  SondeDatabase *self = reader->database;
  SondeFunction name = {.name = sonde_database_read_string(self, entry->name)};
  SondeContext context = {
      .kind = SONDE_CONTEXT_ENTRY, .entry_type = entry->type, .function = self->functions->len};
  g_array_append_val(self->functions, name);
  gboolean ok =
      name.name && add_context(reader, &context, entry->id, entry->children, entry->children_bytes);
  while (ok && reader->pending->len)
    ok = read_next_context(reader);
  return ok;
}

static gboolean read_contexts(Reader *reader) {
  const SondeMappedFile *meta = &reader->database->meta;
  const V4Tree *tree = sonde_mapped_file_get_section(meta, V4_META_CONTEXTS, sizeof *tree);
  const void *entries = tree ? sonde_mapped_file_get_array(meta, tree->entries, tree->count,
                                                           tree->stride, sizeof(V4Entry))
                             : NULL;
  if (!entries || !add_context(reader, &(SondeContext){.kind = SONDE_CONTEXT_ENTRY}, 0, 0, 0))
    return FALSE;
  for (guint i = 0; i < tree->count; i++)
    if (!read_entry(reader, sonde_array_element(entries, i, tree->stride)))
      return FALSE;
  return TRUE;
}

// Values may belong to ids that the tree leaves out, but each id takes room in some file.
static gboolean index_ids(SondeDatabase *self) {
  const guint32 *ids = (const guint32 *)self->stored_ids->data;
  guint64 limit =
      MIN((self->meta.size + self->profile.size + self->cct.size) / sizeof(guint32), G_MAXUINT32);
  for (guint i = 0; i < self->stored_ids->len; i++)
    if (ids[i] < limit)
      self->n_stored_ids = MAX(self->n_stored_ids, ids[i] + 1);
  self->context_by_stored_id = g_new(guint32, self->n_stored_ids);
  memset(self->context_by_stored_id, 0xff, self->n_stored_ids * sizeof(guint32));
  for (guint i = 0; i < self->stored_ids->len; i++) {
    if (ids[i] >= limit || self->context_by_stored_id[ids[i]] != SONDE_NO_INDEX)
      return FALSE;
    self->context_by_stored_id[ids[i]] = i;
  }
  return TRUE;
}

gboolean sonde_database_read_tree(SondeDatabase *self, GError **error) {
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Siblings));
  Reader reader = {.database = self, .pending = pending};
  reader.modules = read_table(&reader, V4_META_MODULES, sizeof(V4Path), self->modules, read_module);
  reader.files = read_table(&reader, V4_META_FILES, sizeof(V4Path), self->files, read_file);
  if (!reader.modules || !reader.files)
    return sonde_mapped_file_set_damaged(&self->meta, _("list of files"), error);
  reader.functions =
      read_table(&reader, V4_META_FUNCTIONS, sizeof(V4Function), self->functions, read_function);
  if (!reader.functions)
    return sonde_mapped_file_set_damaged(&self->meta, _("list of functions"), error);
  if (!read_contexts(&reader) || !index_ids(self))
    return sonde_mapped_file_set_damaged(&self->meta, _("context tree"), error);
  return TRUE;
}
