#include "context-map.h"

struct SondeContextMap {
  SondeBuilder *builder;
  GHashTable *ids; // The builder's id for a module, a file's path or a function, by its address.
  GPtrArray *files;
  GPtrArray *nest; // Scratch.
};

SondeContextMap *sonde_context_map_new(SondeBuilder *builder) {
  SondeContextMap *self = g_new(SondeContextMap, 1);
  *self = (SondeContextMap){builder, g_hash_table_new(NULL, NULL), g_ptr_array_new(),
                            g_ptr_array_new()};
  g_ptr_array_add(self->files, NULL);
  return self;
}

void sonde_context_map_free(SondeContextMap *self) {
  g_hash_table_unref(self->ids);
  g_ptr_array_unref(self->files);
  g_ptr_array_unref(self->nest);
  g_free(self);
}

const GPtrArray *sonde_context_map_get_files(const SondeContextMap *self) {
  return self->files;
}

static guint32 recall(const SondeContextMap *self, gconstpointer what) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(self->ids, what));
}

static guint32 remember(SondeContextMap *self, gconstpointer what, guint32 id) {
  g_hash_table_insert(self->ids, (gpointer)what, GUINT_TO_POINTER(id));
  return id;
}

static guint32 get_module(SondeContextMap *self, const SondeRunModule *module) {
  guint32 id = recall(self, module);
  return id ? id : remember(self, module, sonde_builder_add_module(self->builder, module->name));
}

static guint32 get_file(SondeContextMap *self, const char *path) {
  guint32 id = recall(self, path);
  if (id || !path)
    return id;
  id = sonde_builder_add_file(self->builder, path);
  if (id == self->files->len)
    g_ptr_array_add(self->files, (gpointer)path);
  return remember(self, path, id);
}

static guint32 get_function(SondeContextMap *self, const SondeRunModule *module,
                            const SondeCodeScope *scope) {
  guint32 id = recall(self, scope);
  if (id)
    return id;
  g_autofree char *base = scope->name ? NULL : g_path_get_basename(module->name);
  g_autofree char *made_up =
      base ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", base, scope->address) : NULL;
  SondeFunction function = {made_up ? made_up : scope->name, scope->address,
                            get_module(self, module), get_file(self, scope->source.file),
                            scope->source.line};
  return remember(self, scope, sonde_builder_add_function(self->builder, &function));
}

static guint32 add_named_call(SondeContextMap *self, guint32 parent, const char *name) {
  SondeContext call = {
      .parent = parent,
      .relation = SONDE_RELATION_CALL,
      .function = sonde_builder_add_function(self->builder, &(SondeFunction){.name = name})};
  return sonde_builder_add_context(self->builder, &call);
}

static guint32 add_line(SondeContextMap *self, guint32 parent, SondeSourceLine source) {
  SondeContext line = {.parent = parent,
                       .kind = SONDE_CONTEXT_LINE,
                       .file = get_file(self, source.file),
                       .line = source.line};
  return source.file ? sonde_builder_add_context(self->builder, &line) : parent;
}

// Copies of one loop, such as a vectorised one and its remainder, share a line and so a context.
static guint32 add_scope(SondeContextMap *self, guint32 parent, const SondeRunModule *module,
                         const SondeCodeScope *scope) {
  SondeContext context = {.parent = add_line(self, parent, scope->call)};
  if (scope->kind != SONDE_CODE_LOOP) {
    context.relation = scope->parent ? SONDE_RELATION_INLINED : SONDE_RELATION_CALL;
    context.function = get_function(self, module, scope);
  } else if (scope->source.line) {
    context.kind = SONDE_CONTEXT_LOOP;
    context.file = get_file(self, scope->source.file);
    context.line = scope->source.line;
  } else {
    context.kind = SONDE_CONTEXT_LOOP;
    context.module = get_module(self, module);
    context.module_offset = scope->address;
  }
  return sonde_builder_add_context(self->builder, &context);
}

static SondePathEnd add_mark(SondeContextMap *self, const SondePathEnd *path, guint mark) {
  static const struct {
    const char *name;
    SondeEntryType type;
    guint8 n_start_frames;
  } marks[SONDE_N_MARKS] = {
      [SONDE_MARK_MAIN_THREAD] = {"main thread", SONDE_ENTRY_MAIN_THREAD, 3},
      [SONDE_MARK_OTHER_THREAD] = {"application thread", SONDE_ENTRY_APPLICATION_THREAD, 2},
      [SONDE_MARK_PARTIAL] = {"<partial call paths>", SONDE_ENTRY_UNKNOWN, 0},
      [SONDE_MARK_LEFT_OUT] = {.name = SONDE_LEFT_OUT_NAME},
      [SONDE_MARK_NO_FILE] = {.name = "<code without a file>"},
      [SONDE_MARK_START_UP] = {.name = "<program start-up>"},
      [SONDE_MARK_LOST] = {.name = "<lost samples>"},
      [SONDE_MARK_NO_CALL_PATH] = {.name = "<no call path>"},
  };
  return (SondePathEnd){
      .context = path->context
                     ? add_named_call(self, path->context, marks[mark].name)
                     : sonde_builder_add_entry(self->builder, marks[mark].type, marks[mark].name),
      .root_mark = path->context ? path->root_mark : mark,
      .n_start_frames = marks[mark].n_start_frames};
}

// The entry point and the C library's frames above `main` or a thread's routine say nothing.
static gboolean is_start_frame(const SondePathEnd *path, const SondeRunModule *module,
                               const SondeCodeScope *scope) {
  while (scope->parent)
    scope = scope->parent;
  if (path->n_start_frames == 3)
    return !scope->name || *scope->name == '_';
  return path->n_start_frames &&
         (strstr(module->name, "/libc.so") || strstr(module->name, "/libc-2"));
}

SondePathEnd sonde_context_map_extend(SondeContextMap *self, const SondePathEnd *path,
                                      SondeRunModule *module, guint64 module_offset) {
  if (!module)
    return add_mark(self, path, module_offset);
  SondePathEnd end = {path->context, path->root_mark};
  if (!module->structure) {
    end.n_start_frames = path->n_start_frames;
    if (module->measured.kind == SONDE_MODULE_REGION)
      end.context = add_named_call(self, path->context, module->name);
    return end;
  }
  const SondeCodeLocation *location = sonde_structure_locate(module->structure, module_offset);
  if (!location || is_start_frame(path, module, location->scope)) {
    end.n_start_frames = MAX(path->n_start_frames, 1) - 1;
    return end;
  }
  g_ptr_array_set_size(self->nest, 0);
  for (const SondeCodeScope *scope = location->scope; scope; scope = scope->parent)
    g_ptr_array_add(self->nest, (gpointer)scope);
  for (guint i = self->nest->len; i-- > 0;)
    end.context = add_scope(self, end.context, module, self->nest->pdata[i]);
  end.context = add_line(self, end.context, location->source);
  end.is_shown = TRUE;
  return end;
}

guint32 sonde_context_map_add_leaf(SondeContextMap *self, const SondePathEnd *path,
                                   const SondeRunModule *module, guint64 module_offset) {
  if (!path->is_shown)
    return path->context;
  return sonde_builder_add_context(self->builder,
                                   &(SondeContext){.parent = path->context,
                                                   .kind = SONDE_CONTEXT_INSTRUCTION,
                                                   .module = get_module(self, module),
                                                   .module_offset = module_offset});
}
