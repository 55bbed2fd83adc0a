#include "matching.h"

#include "query/source.h"
#include "query/wording.h"

enum { N_KEYS = 3, LONGEST_FUNCTION = 5000 };

struct SondeMatcher {
  SondeBuilder *builder;
  GHashTable *target_by_key; // Targets count from 1.
  GArray *targets;           // SondeContext, without its parent.
  GHashTable *text_by_path;  // As the first run to name the file had it.
};

// A function, loop or line of the run at hand. Its keys are the surest first, and may be NULL.
typedef struct {
  const SondeScope *scope;
  char *keys[N_KEYS];
  guint32 target;
} Item;

typedef struct {
  guint32 id;  // In the builder.
  GStrv lines; // Without their indentation.
  guint n_lines;
} Source;

typedef struct {
  SondeMatcher *matcher;
  SondeCallTree *tree;
  GHashTable *sources; // Source, by file.
  guint32 *target_by_scope;
  guint64 *offset_by_scope; // In its module, of a loop that has no line. Otherwise 0.
  GError *error;
} Run;

SondeMatcher *sonde_matcher_new(SondeBuilder *builder) {
  SondeMatcher *self = g_new(SondeMatcher, 1);
  *self = (SondeMatcher){builder, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_array_set_size(g_array_new(FALSE, TRUE, sizeof(SondeContext)), 1),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  return self;
}

void sonde_matcher_free(SondeMatcher *self) {
  g_hash_table_unref(self->target_by_key);
  g_array_unref(self->targets);
  g_hash_table_unref(self->text_by_path);
  g_free(self);
}

static void free_source(gpointer source) {
  g_strfreev(((Source *)source)->lines);
  g_free(source);
}

// Another text under a known path is another file, so that no line is shown in the wrong version.
static guint32 add_file(Run *self, const char *path, const char *text) {
  SondeMatcher *matcher = self->matcher;
  const char *known = g_hash_table_lookup(matcher->text_by_path, path);
  if (known && !g_str_equal(known, text)) {
    g_autofree char *apart = g_strdup_printf("other-version/%s", path + (*path == '/'));
    return add_file(self, apart, text);
  }
  guint32 id = sonde_builder_add_file(matcher->builder, path);
  g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
  if (!known && *text && !self->error)
    sonde_builder_copy_source(matcher->builder, id, bytes, FALSE, &self->error);
  if (!known)
    g_hash_table_insert(matcher->text_by_path, g_strdup(path), g_strdup(text));
  return id;
}

// Only a run's own copy counts: the file on disk may have changed since.
static const Source *get_source(Run *self, guint32 id) {
  Source *source = g_hash_table_lookup(self->sources, GUINT_TO_POINTER(id));
  if (source)
    return source;
  const SondeDatabase *database = self->tree->database;
  const SondeSourceFile *file = sonde_database_get_file(database, id);
  g_autofree char *copy = sonde_database_dup_source_copy(database, id);
  g_autofree char *text = sonde_source_read((const char *[]){copy, NULL});
  source = g_new(Source, 1);
  *source = (Source){id ? add_file(self, file->path, text ? text : "") : 0,
                     g_strsplit(text ? text : "", "\n", -1)};
  for (; source->lines[source->n_lines]; source->n_lines++)
    g_strstrip(source->lines[source->n_lines]);
  g_hash_table_insert(self->sources, GUINT_TO_POINTER(id), source);
  return source;
}

// A line's text, and how many like it there are from `first` on. NULL without the source.
static char *dup_text_key(Run *self, const char *owner, const SondeScope *scope, guint32 first) {
  const Source *source = get_source(self, scope->file);
  if (!scope->line || scope->line > source->n_lines)
    return NULL;
  const char *text = source->lines[scope->line - 1];
  guint n_before = 0;
  for (guint32 line = scope->line; line-- > MAX(first, 1) && scope->line - line < LONGEST_FUNCTION;)
    n_before += g_str_equal(source->lines[line - 1], text);
  return g_strdup_printf("%s\n%u\n%s", owner, n_before, text);
}

// Counts the calls for each owner, which come in the order of their lines.
static char *dup_order_key(GHashTable *counts, const char *owner) {
  guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, owner));
  g_hash_table_insert(counts, g_strdup(owner), GUINT_TO_POINTER(count + 1));
  return g_strdup_printf("%s\n#%u", owner, count);
}

// Leaves out parameters, template arguments and what a compiler adds for a specialised copy.
static char *dup_bare_name(const char *name) {
  static const char *const endings[] = {" [clone", ".constprop", ".isra", ".part",
                                        ".cold",   ".lto_priv",  "(…)",   "()"};
  char *bare = sonde_shorten_name(name);
  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
    char *end = g_strrstr(bare, endings[i]);
    if (end && end > bare)
      *end = '\0';
  }
  return bare;
}

static Item describe_function(Run *self, const SondeScope *scope, GHashTable *counts) {
  const char *file = self->tree->scopes[scope->parent].name;
  if (g_str_has_prefix(scope->name, "parallel region at ") ||
      g_str_has_prefix(scope->name, "task at ")) {
    g_autofree char *owner = g_strdup_printf("%c\n%s", *scope->name, file);
    return (Item){scope, {dup_text_key(self, owner, scope, 1), dup_order_key(counts, owner)}};
  }
  g_autofree char *bare = dup_bare_name(scope->name);
  return (Item){scope,
                {g_strconcat(scope->name, "\n", file, NULL), g_strconcat(bare, "\n\n", file, NULL),
                 g_strconcat(bare, "\n", NULL)}};
}

// A line whose text has changed is another line. A loop stays the same one.
static Item describe_part(Run *self, const SondeScope *scope, GHashTable *counts) {
  guint32 id = sonde_call_tree_find_function(self->tree, scope - self->tree->scopes);
  const SondeScope *function = &self->tree->scopes[id];
  g_autofree char *owner = g_strdup_printf("%u\n%d", self->target_by_scope[id], scope->kind);
  guint64 offset = self->offset_by_scope[scope - self->tree->scopes];
  if (offset)
    return (Item){
        scope,
        {g_strdup_printf("%s\n@%" G_GUINT64_FORMAT, owner, offset), dup_order_key(counts, owner)}};
  Item item = {scope, {dup_text_key(self, owner, scope, function->line)}};
  if (!item.keys[0] || scope->kind == SONDE_KIND_LOOP)
    item.keys[1] = g_strdup_printf("%s\n+%u", owner, scope->line - function->line);
  if (scope->kind == SONDE_KIND_LOOP)
    item.keys[2] = dup_order_key(counts, owner);
  return item;
}

static guint32 add_target(Run *self, const Item *item) {
  SondeMatcher *matcher = self->matcher;
  const SondeScope *scope = item->scope;
  const char *path = sonde_database_get_module(self->tree->database, scope->module);
  guint32 module = path ? sonde_builder_add_module(matcher->builder, path) : 0;
  guint64 offset = self->offset_by_scope[scope - self->tree->scopes];
  SondeContext context = {.module = offset ? module : 0,
                          .module_offset = offset,
                          .kind = scope->kind == SONDE_KIND_LOOP ? SONDE_CONTEXT_LOOP
                                                                 : SONDE_CONTEXT_LINE,
                          .file = get_source(self, scope->file)->id,
                          .line = scope->line};
  if (scope->kind == SONDE_KIND_FUNCTION) {
    SondeFunction function = {scope->name, 0, module, context.file, scope->line};
    context = (SondeContext){.kind = SONDE_CONTEXT_FUNCTION,
                             .relation = SONDE_RELATION_CALL,
                             .function = sonde_builder_add_function(matcher->builder, &function)};
  }
  for (guint k = 0; k < N_KEYS; k++)
    if (item->keys[k] && !g_hash_table_contains(matcher->target_by_key, item->keys[k]))
      g_hash_table_insert(matcher->target_by_key, g_strdup(item->keys[k]),
                          GUINT_TO_POINTER(matcher->targets->len));
  return g_array_append_val(matcher->targets, context)->len - 1;
}

// The surest key may be shared. By the others, no two items of a run get one target.
static void match(Run *self, GArray *items) {
  SondeMatcher *matcher = self->matcher;
  g_autofree gboolean *is_taken = g_new0(gboolean, matcher->targets->len);
  Item *all = (Item *)items->data;
  for (guint k = 0; k < N_KEYS; k++)
    for (guint i = 0; i < items->len; i++) {
      guint32 target =
          all[i].target || !all[i].keys[k]
              ? 0
              : GPOINTER_TO_UINT(g_hash_table_lookup(matcher->target_by_key, all[i].keys[k]));
      if (target && (!k || !is_taken[target]))
        is_taken[all[i].target = target] = TRUE;
    }
  for (Item *item = all; item < all + items->len; item++) {
    if (!item->target && item->keys[0])
      item->target = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->target_by_key, item->keys[0]));
    item->target = item->target ? item->target : add_target(self, item);
    for (guint k = 0; k < N_KEYS; k++)
      g_free(item->keys[k]);
  }
}

// Equal for the scopes that inlining or nesting has made of one place in one function.
static int compare_places(gconstpointer a, gconstpointer b, gpointer data) {
  const Run *self = data;
  guint64 places[2][6];
  for (int i = 0; i < 2; i++) {
    guint32 id = *(const guint32 *)(i ? b : a),
            function = sonde_call_tree_find_function(self->tree, id);
    const SondeScope *scope = &self->tree->scopes[id];
    memcpy(places[i],
           (guint64[]){scope->line, self->offset_by_scope[id], scope->file, scope->kind,
                       self->target_by_scope[function], id == function ? id : 0},
           sizeof places[i]);
  }
  for (gsize k = 0; k < G_N_ELEMENTS(places[0]); k++)
    if (places[0][k] != places[1][k])
      return places[0][k] < places[1][k] ? -1 : 1;
  return 0;
}

static void match_scopes(Run *self, gboolean are_functions) {
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint32)),
                    items = g_array_new(FALSE, FALSE, sizeof(Item));
  for (guint32 id = 1; id < self->tree->n_scopes; id++)
    if (are_functions ? self->tree->scopes[id].kind == SONDE_KIND_FUNCTION
                      : self->tree->scopes[id].kind >= SONDE_KIND_LOOP)
      g_array_append_val(ids, id);
  g_array_sort_with_data(ids, compare_places, self);
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint *item_by_place = g_new(guint, ids->len + 1);
  const guint32 *sorted = (const guint32 *)ids->data;
  for (guint i = 0; i < ids->len; i++) {
    if (!i || compare_places(&sorted[i - 1], &sorted[i], self)) {
      Item item = (are_functions ? describe_function
                                 : describe_part)(self, &self->tree->scopes[sorted[i]], counts);
      g_array_append_val(items, item);
    }
    item_by_place[i] = items->len - 1;
  }
  match(self, items);
  for (guint i = 0; i < ids->len; i++)
    self->target_by_scope[sorted[i]] = g_array_index(items, Item, item_by_place[i]).target;
}

guint32 *sonde_matcher_add_run(SondeMatcher *self, SondeCallTree *tree, GError **error) {
  g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, free_source);
  g_autofree guint32 *target_by_scope = g_new0(guint32, tree->n_scopes),
                     *context_by_node = g_new0(guint32, tree->n_nodes);
  g_autofree guint64 *offset_by_scope = g_new0(guint64, tree->n_scopes);
  for (const SondeNode *node = tree->nodes; node < tree->nodes + tree->n_nodes; node++)
    if (node->kind == SONDE_KIND_LOOP && !tree->scopes[node->scope].line)
      offset_by_scope[node->scope] = tree->contexts[node->context].module_offset;
  Run run = {self, tree, sources, target_by_scope, offset_by_scope};
  match_scopes(&run, TRUE);
  match_scopes(&run, FALSE);
  if (run.error) {
    g_propagate_error(error, run.error);
    return NULL;
  }
  for (guint32 id = 1; id < tree->n_nodes; id++) {
    const SondeNode *node = &tree->nodes[id];
    SondeContext context = g_array_index(self->targets, SondeContext, target_by_scope[node->scope]);
    context.parent = context_by_node[node->parent];
    context_by_node[id] =
        node->kind == SONDE_KIND_ENTRY
            ? sonde_builder_add_entry(self->builder, tree->contexts[node->context].entry_type,
                                      tree->scopes[node->scope].name)
            : sonde_builder_add_context(self->builder, &context);
  }
  return g_steal_pointer(&context_by_node);
}
