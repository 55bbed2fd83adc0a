#include "call-tree.h"

#include "interner.h"

typedef struct {
  const char *name; // From the tree's chunk, or NULL where the rest determines the name.
  guint64 module_offset;
  guint32 parent, module, file, line;
  guint64 kind;
} ScopeKey;

// Where a context's children go, and which line calls them.
typedef struct {
  guint32 host, site;
} Place;

typedef struct {
  SondeDatabase *database;
  GStringChunk *names;
  SondeInterner *scope_ids;
  GArray *scopes, *nodes;
  guint32 *scope_by_function; // Saves hashing the name of a function with a module again.
  SondeInterner *places;
  GArray *scope_by_place;
} Maker;

const char *sonde_kind_get_name(SondeKind kind) {
  static const char *const names[] = {"entry",  "module", "file", "function",
                                      "inline", "loop",   "line"};
  return names[kind];
}

static const char *get_last_part(const char *path, const char *otherwise) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  return slash ? slash + 1 : path ? path : otherwise;
}

static char *make_name(const Maker *self, const ScopeKey *key) {
  const char *module =
      get_last_part(sonde_database_get_module(self->database, key->module), "<no module>");
  const char *file =
      get_last_part(sonde_database_get_file(self->database, key->file)->path, "<no source file>");
  const char *prefix = key->kind == SONDE_KIND_LOOP ? "loop at " : "";
  if (key->kind == SONDE_KIND_MODULE || key->kind == SONDE_KIND_FILE)
    return g_strdup(key->kind == SONDE_KIND_MODULE ? module : file);
  if (key->line)
    return g_strdup_printf("%s%s:%u", prefix, file, key->line);
  if (key->module && key->module_offset)
    return g_strdup_printf("%s%s+0x%" G_GINT64_MODIFIER "x", prefix, module, key->module_offset);
  if (key->kind == SONDE_KIND_FUNCTION)
    return g_strdup("<unknown function>");
  return g_strdup_printf("%s%s:?", prefix, key->file ? file : module);
}

// Inlining puts one line into many scopes, which can share its name.
static guint32 find_namesake(Maker *self, const ScopeKey *key) {
  if (key->name || !key->line)
    return 0;
  guint32 id = sonde_interner_add(self->places,
                                  (guint64[]){(guint64)key->file << 32 | key->line, key->kind});
  if (id < self->scope_by_place->len)
    return g_array_index(self->scope_by_place, guint32, id);
  g_array_append_vals(self->scope_by_place, &self->scopes->len, 1);
  return 0;
}

static guint32 add_scope(Maker *self, const ScopeKey *key) {
  guint32 id = sonde_interner_add(self->scope_ids, key);
  if (id < self->scopes->len)
    return id;
  SondeScope scope = {key->name, key->parent, find_namesake(self, key), key->module, key->file,
                      key->line, key->kind};
  g_autofree char *made = scope.name || scope.namesake ? NULL : make_name(self, key);
  if (!scope.name)
    scope.name = made ? g_string_chunk_insert(self->names, made)
                      : g_array_index(self->scopes, SondeScope, scope.namesake).name;
  g_array_append_val(self->scopes, scope);
  return id;
}

static const SondeNode *get_node(const Maker *self, guint32 id) {
  return &g_array_index(self->nodes, SondeNode, id);
}

static guint32 get_module_of(const Maker *self, guint32 node) {
  return g_array_index(self->scopes, SondeScope, get_node(self, node)->scope).module;
}

static guint32 add_function_scope(Maker *self, const SondeContext *context, guint32 host) {
  if (self->scope_by_function[context->function])
    return self->scope_by_function[context->function];
  SondeFunction function = {NULL, context->module_offset, context->module, context->file,
                            context->line};
  if (context->function)
    function = *sonde_database_get_function(self->database, context->function);
  ScopeKey key = {.kind = SONDE_KIND_MODULE, .module = function.module};
  if (!key.module && context->relation != SONDE_RELATION_CALL)
    key.module = get_module_of(self, host);
  key.parent = add_scope(self, &key);
  key.kind = SONDE_KIND_FILE;
  key.file = function.file;
  key.parent = add_scope(self, &key);

  // A place in the source joins a function's inlined and specialised copies into one scope.
  key.kind = SONDE_KIND_FUNCTION;
  key.name = function.name ? g_string_chunk_insert_const(self->names, function.name) : NULL;
  key.line = function.line;
  key.module_offset = function.line ? 0 : function.module_offset;
  guint32 scope = add_scope(self, &key);
  if (context->function && function.module)
    self->scope_by_function[context->function] = scope;
  return scope;
}

static guint32 add_lexical_scope(Maker *self, const SondeContext *context, SondeKind kind,
                                 guint32 host) {
  ScopeKey key = {.kind = kind,
                  .parent = get_node(self, host)->scope,
                  .module = get_module_of(self, host),
                  .file = context->file,
                  .line = context->line,
                  .module_offset = context->line ? 0 : context->module_offset};
  return add_scope(self, &key);
}

// Returns the node that bears the context's own cost, and moves `place` from its parent's.
static guint32 add_node(Maker *self, const SondeContext *context, guint32 index, Place *place) {
  guint32 id = self->nodes->len;
  SondeNode node = {.parent = place->host, .end = id + 1, .frame = id, .context = index};
  if (context->kind == SONDE_CONTEXT_ENTRY) {
    const char *name = sonde_database_get_function(self->database, context->function)->name;
    node.kind = SONDE_KIND_ENTRY;
    node.scope = add_scope(self, &(ScopeKey){.name = g_string_chunk_insert_const(self->names, name),
                                             .kind = SONDE_KIND_ENTRY});
  } else if (context->kind == SONDE_CONTEXT_FUNCTION ||
             context->relation != SONDE_RELATION_LEXICAL) {
    node.kind = context->relation == SONDE_RELATION_CALL ? SONDE_KIND_FUNCTION : SONDE_KIND_INLINE;
    node.scope = add_function_scope(self, context, place->host);
    node.site = place->site;
  } else {
    node.kind = context->kind == SONDE_CONTEXT_LOOP ? SONDE_KIND_LOOP : SONDE_KIND_LINE;
    node.scope = add_lexical_scope(self, context, node.kind, place->host);
    node.frame = get_node(self, place->host)->frame;
  }
  g_array_append_val(self->nodes, node);
  *place = node.kind == SONDE_KIND_LINE ? (Place){place->host, node.scope} : (Place){id, 0};
  return id;
}

static guint32 *add_nodes(Maker *self, const SondeContext *contexts, guint n_contexts) {
  guint32 *node_by_context = g_new0(guint32, n_contexts);
  g_autofree Place *places = g_new0(Place, n_contexts);
  add_scope(self, &(ScopeKey){.name = ""});
  g_array_append_vals(self->nodes, &(SondeNode){.end = 1}, 1);
  for (guint i = 1; i < n_contexts; i++) {
    const SondeContext *context = &contexts[i];
    places[i] = places[context->parent];
    gboolean folds =
        context->kind == SONDE_CONTEXT_INSTRUCTION && context->relation == SONDE_RELATION_LEXICAL;
    node_by_context[i] =
        folds ? node_by_context[context->parent] : add_node(self, context, i, &places[i]);
  }
  return node_by_context;
}

static SondeNode *find_ends(SondeNode *nodes, guint32 count) {
  for (guint32 i = count; i-- > 1;)
    nodes[nodes[i].parent].end = MAX(nodes[nodes[i].parent].end, nodes[i].end);
  return nodes;
}

const SondeCallTree *sonde_call_tree_new(SondeDatabase *database) {
  guint n_contexts;
  const SondeContext *contexts = sonde_database_get_contexts(database, &n_contexts);
  guint32 last_function = 0;
  for (guint i = 0; i < n_contexts; i++)
    last_function = MAX(last_function, contexts[i].function);

  g_autoptr(SondeInterner) scope_ids = sonde_interner_new(sizeof(ScopeKey));
  g_autofree guint32 *scope_by_function = g_new0(guint32, last_function + 1);
  g_autoptr(SondeInterner) places = sonde_interner_new(2 * sizeof(guint64));
  g_autoptr(GArray) scope_by_place = g_array_new(FALSE, FALSE, sizeof(guint32));
  Maker maker = {database,
                 g_string_chunk_new(1 << 16),
                 scope_ids,
                 g_array_new(FALSE, FALSE, sizeof(SondeScope)),
                 g_array_sized_new(FALSE, FALSE, sizeof(SondeNode), n_contexts),
                 scope_by_function,
                 places,
                 scope_by_place};
  struct SondeCallTree *self = g_atomic_rc_box_new0(struct SondeCallTree);
  self->database = sonde_database_ref(database);
  self->trace = sonde_trace_new(database);
  self->contexts = contexts;
  self->n_contexts = n_contexts;
  self->names = maker.names;
  self->node_by_context = add_nodes(&maker, contexts, n_contexts);
  self->n_nodes = maker.nodes->len;
  self->nodes = find_ends((SondeNode *)g_array_free(maker.nodes, FALSE), self->n_nodes);
  self->n_scopes = maker.scopes->len;
  self->scopes = (SondeScope *)g_array_free(maker.scopes, FALSE);
  return self;
}

SondeCallTree *sonde_call_tree_new_part(SondeCallTree *whole, SondeNode *nodes, guint32 n_nodes,
                                        guint32 *node_by_context) {
  struct SondeCallTree *self = g_atomic_rc_box_new(struct SondeCallTree);
  *self = *whole;
  self->whole = sonde_call_tree_ref(whole);
  self->nodes = find_ends(nodes, n_nodes);
  self->n_nodes = n_nodes;
  self->node_by_context = node_by_context;
  return self;
}

SondeCallTree *sonde_call_tree_ref(SondeCallTree *self) {
  return g_atomic_rc_box_acquire((gpointer)self);
}

static void clear(gpointer data) {
  SondeCallTree *self = data;
  g_free((gpointer)self->nodes);
  g_free((gpointer)self->node_by_context);
  if (self->whole) {
    sonde_call_tree_unref(self->whole);
    return;
  }
  sonde_trace_free(self->trace);
  sonde_database_unref(self->database);
  g_string_chunk_free(self->names);
  g_free((gpointer)self->scopes);
}

void sonde_call_tree_unref(SondeCallTree *self) {
  g_atomic_rc_box_release_full((gpointer)self, clear);
}
