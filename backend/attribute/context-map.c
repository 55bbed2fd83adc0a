#include "context-map.h"

#include "struct/names.h"

struct SondeContextMap {
  SondeBuilder *builder;
  GHashTable *ids; // The builder's id for a module, a file's path or a function, by its address.
  GArray *files;
  GPtrArray *nest; // Scratch.
  GHashTable *task_bodies;
};

SondeContextMap *sonde_context_map_new(SondeBuilder *builder) {
  SondeContextMap *self = g_new(SondeContextMap, 1);
  *self = (SondeContextMap){builder, g_hash_table_new(NULL, NULL),
                            g_array_new(FALSE, TRUE, sizeof(SondeBuiltSource)), g_ptr_array_new(),
                            g_hash_table_new(NULL, NULL)};
  g_array_set_size(self->files, 1);
  return self;
}

void sonde_context_map_free(SondeContextMap *self) {
  g_hash_table_unref(self->ids);
  g_array_unref(self->files);
  g_ptr_array_unref(self->nest);
  g_hash_table_unref(self->task_bodies);
  g_free(self);
}

const GArray *sonde_context_map_get_files(const SondeContextMap *self) {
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

static guint32 get_file(SondeContextMap *self, const SondeRunModule *module, const char *path) {
  guint32 id = recall(self, path);
  if (id || !path)
    return id;
  id = sonde_builder_add_file(self->builder, path);
  if (id == self->files->len)
    g_array_append_vals(self->files, &(SondeBuiltSource){path, module->name}, 1);
  return remember(self, path, id);
}

void sonde_context_map_name_task(SondeContextMap *self, const SondeRunModule *module,
                                 guint64 module_offset) {
  const SondeCodeLocation *location =
      module && module->structure ? sonde_structure_locate(module->structure, module_offset) : NULL;
  if (location)
    g_hash_table_add(self->task_bodies, (gpointer)sonde_code_scope_get_outermost(location->scope));
}

// NULL where the function's own name will do.
static char *make_name(const SondeContextMap *self, const SondeRunModule *module,
                       const SondeCodeScope *scope) {
  g_autofree char *base =
      g_path_get_basename(scope->name && scope->source.file ? scope->source.file : module->name);
  SondeOutlined outlined =
      scope->name ? sonde_name_classify_outlined(scope->name) : SONDE_NOT_OUTLINED;
  if (!scope->name)
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", base, scope->address);
  if (!outlined)
    return NULL;
  const char *what =
      outlined == SONDE_OUTLINED_TASK || g_hash_table_contains(self->task_bodies, scope)
          ? "task"
          : "parallel region";
  return scope->source.file && scope->source.line
             ? g_strdup_printf("%s at %s:%u", what, base, scope->source.line)
             : g_strdup_printf("%s %s", what, scope->name);
}

static guint32 get_function(SondeContextMap *self, const SondeRunModule *module,
                            const SondeCodeScope *scope) {
  guint32 id = recall(self, scope);
  if (id)
    return id;
  g_autofree char *made_up = make_name(self, module, scope);
  SondeFunction function = {made_up ? made_up : scope->name, scope->address,
                            get_module(self, module), get_file(self, module, scope->source.file),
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

static guint32 add_line(SondeContextMap *self, guint32 parent, const SondeRunModule *module,
                        SondeSourceLine source) {
  SondeContext line = {.parent = parent,
                       .kind = SONDE_CONTEXT_LINE,
                       .file = get_file(self, module, source.file),
                       .line = source.line};
  return source.file ? sonde_builder_add_context(self->builder, &line) : parent;
}

// Copies of one loop, such as a vectorised one and its remainder, share a line and so a context.
static guint32 add_scope(SondeContextMap *self, guint32 parent, const SondeRunModule *module,
                         const SondeCodeScope *scope) {
  SondeContext context = {.parent = add_line(self, parent, module, scope->call)};
  if (scope->kind != SONDE_CODE_LOOP) {
    context.relation = scope->parent ? SONDE_RELATION_INLINED : SONDE_RELATION_CALL;
    context.function = get_function(self, module, scope);
  } else if (scope->source.line) {
    context.kind = SONDE_CONTEXT_LOOP;
    context.file = get_file(self, module, scope->source.file);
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
      [SONDE_MARK_MEASURING] = {.name = SONDE_MEASURING_NAME},
  };
  SondePathEnd end = *path;
  end.is_shown = FALSE;
  end.is_entering = mark == SONDE_MARK_ENTERED;
  end.is_closing = mark == SONDE_MARK_OPENMP_CLOSING;
  if (end.is_entering || end.is_closing)
    return end;
  if (sonde_mark_is_openmp(mark)) {
    end.openmp_mark = mark <= SONDE_MARK_OPENMP_IDLE ? mark : end.openmp_mark;
    end.is_in_openmp = mark == SONDE_MARK_OPENMP_WORKER;
    return end;
  }
  return (SondePathEnd){
      .openmp_mark = path->openmp_mark,
      .is_in_mpi = path->is_in_mpi,
      .context = path->context
                     ? add_named_call(self, path->context, marks[mark].name)
                     : sonde_builder_add_entry(self->builder, marks[mark].type, marks[mark].name),
      .root_mark = path->context ? path->root_mark : mark,
      .n_start_frames = marks[mark].n_start_frames};
}

static gboolean is_c_library(const SondeRunModule *module) {
  return strstr(module->name, "/libc.so") || strstr(module->name, "/libc-2");
}

// The entry point and the C library's frames above `main` or a thread's routine say nothing.
static gboolean is_start_frame(const SondePathEnd *path, const SondeRunModule *module,
                               const char *name) {
  if (path->n_start_frames == 3)
    return !name || *name == '_';
  // A static executable has the C library inside it.
  static const char *const starters[] = {"__libc_start_main",
                                         "__libc_start_main_impl",
                                         "__libc_start_call_main",
                                         "clone",
                                         "clone3",
                                         "__clone",
                                         "__clone3",
                                         "start_thread",
                                         "thread_start",
                                         NULL};
  return path->n_start_frames &&
         (is_c_library(module) || (name && g_strv_contains(starters, name)));
}

// The runtime's frames go, with those of the system below them, where its hooks have told more.
static gboolean is_openmp_frame(const SondePathEnd *path, const SondeRunModule *module) {
  return path->openmp_mark && (module->runtime == SONDE_RUNTIME_OPENMP ||
                               (path->is_in_openmp && (is_c_library(module) ||
                                                       module->measured.kind == SONDE_MODULE_VDSO ||
                                                       strstr(module->name, "/ld-linux"))));
}

// Clang wraps a body in a second function, and mostly inlines it there.
static gboolean repeats_body(const SondeCodeScope *scope) {
  const SondeCodeScope *outer = scope->parent;
  return outer && !outer->parent && outer->name && scope->name &&
         sonde_name_classify_outlined(outer->name) && sonde_name_classify_outlined(scope->name);
}

static guint32 add_location(SondeContextMap *self, guint32 context, const SondeRunModule *module,
                            const SondeCodeLocation *location) {
  g_ptr_array_set_size(self->nest, 0);
  for (const SondeCodeScope *scope = location->scope; scope; scope = scope->parent)
    if (!repeats_body(scope))
      g_ptr_array_add(self->nest, (gpointer)scope);
  for (guint i = self->nest->len; i-- > 0;)
    context = add_scope(self, context, module, self->nest->pdata[i]);
  return add_line(self, context, module, location->source);
}

static const SondeCodeScope *get_innermost_function(const SondeCodeScope *scope) {
  while (scope->kind == SONDE_CODE_LOOP)
    scope = scope->parent;
  return scope;
}

// Without debug information, only the compiler's hook knows that a call was inlined.
static guint32 add_entered(SondeContextMap *self, const SondePathEnd *path,
                           const SondeRunModule *module, const SondeCodeScope *entered) {
  const char *name = path->function ? path->function->name : NULL;
  if (path->function == entered ||
      (name && (!g_strcmp0(name, entered->name) || !g_strcmp0(name, entered->inlined_name))))
    return path->context;
  return sonde_builder_add_context(
      self->builder, &(SondeContext){.parent = path->context,
                                     .relation = SONDE_RELATION_INLINED,
                                     .function = get_function(self, module, entered)});
}

static guint32 add_gpu_work(SondeContextMap *self, guint32 launch, const SondeRunModule *module) {
  g_autofree char *name = sonde_name_from_symbol(module->name);
  return add_named_call(self, launch, name);
}

SondePathEnd sonde_context_map_extend(SondeContextMap *self, const SondePathEnd *path,
                                      SondeRunModule *module, guint64 module_offset) {
  SondePathEnd end = *path;
  end.is_shown = end.is_in_preload = end.is_entering = end.is_closing = FALSE;
  end.is_unreal |= !module && module_offset == SONDE_MARK_OPENMP_TASK;
  if (end.is_unreal)
    return end;
  if (!module)
    return add_mark(self, path, module_offset);
  // A body may end in a tail call of the C library's, which is then no part of the runtime.
  gboolean is_at_work = path->openmp_mark == SONDE_MARK_OPENMP_WORK;
  if (module->measured.kind == SONDE_MODULE_REGION)
    end.context = add_named_call(self, path->context, module->name);
  if (module->measured.kind == SONDE_MODULE_GPU_WORK)
    return (SondePathEnd){.context = add_gpu_work(self, path->context, module),
                          .root_mark = path->root_mark};
  if (module->measured.kind == SONDE_MODULE_PRELOAD) {
    end.is_in_preload = TRUE;
    end.is_in_openmp &= !is_at_work;
  }
  const SondeCodeLocation *location =
      module->structure ? sonde_structure_locate(module->structure, module_offset) : NULL;
  if (!location)
    return end;
  const SondeCodeScope *outermost = sonde_code_scope_get_outermost(location->scope);
  if (path->is_entering) {
    end.context = add_entered(self, path, module, outermost);
    return end;
  }
  if (path->is_closing) {
    end.closing_region = get_function(self, module, outermost);
    return end;
  }
  if (path->closing_region && g_hash_table_contains(self->task_bodies, outermost)) {
    end.context =
        sonde_builder_add_context(self->builder, &(SondeContext){.parent = end.context,
                                                                 .relation = SONDE_RELATION_CALL,
                                                                 .function = path->closing_region});
    end.closing_region = 0;
  }
  const char *name = outermost->name;
  end.function = get_innermost_function(location->scope);
  // CUDA shows as the call that the program made.
  end.is_in_cuda = module->runtime == SONDE_RUNTIME_CUDA ||
                   (name && !outermost->source.file && sonde_is_cuda_function(name));
  if (end.is_in_cuda && path->is_in_cuda)
    return end;
  end.n_start_frames = is_start_frame(path, module, name) ? path->n_start_frames - 1 : 0;
  if (is_openmp_frame(path, module)) {
    end.is_in_openmp = !is_at_work || g_strcmp0(name, "__kmp_invoke_microtask") != 0;
  } else if (!is_start_frame(path, module, name)) {
    end.context = add_location(self, end.context, module, location);
    end.is_shown = TRUE;
    end.is_in_openmp = FALSE;
    end.is_in_mpi |= module->runtime == SONDE_RUNTIME_MPI;
  }
  return end;
}

SondeLeaf sonde_context_map_add_leaf(SondeContextMap *self, const SondePathEnd *path,
                                     const SondeRunModule *module, guint64 module_offset) {
  static const struct {
    const char *name;
    SondeCounted metric;
  } states[SONDE_N_MARKS] = {
      [SONDE_MARK_OPENMP_WORK] = {SONDE_OPENMP_PREFIX "overhead>", SONDE_COUNTED_OPENMP_OVERHEAD},
      [SONDE_MARK_OPENMP_BARRIER] = {SONDE_OPENMP_PREFIX "barrier wait>",
                                     SONDE_COUNTED_OPENMP_WAIT},
      [SONDE_MARK_OPENMP_LOCK] = {SONDE_OPENMP_PREFIX "lock wait>", SONDE_COUNTED_OPENMP_WAIT},
      [SONDE_MARK_OPENMP_IDLE] = {SONDE_OPENMP_PREFIX "idle>"}};
  if (path->is_in_openmp && path->openmp_mark)
    return (SondeLeaf){add_named_call(self, path->context, states[path->openmp_mark].name),
                       states[path->openmp_mark].metric};
  gboolean is_in_team = path->openmp_mark && path->openmp_mark != SONDE_MARK_OPENMP_IDLE;
  SondeLeaf leaf = {path->context, is_in_team && !path->is_in_mpi ? SONDE_COUNTED_OPENMP_WORK : 0,
                    path->is_in_mpi};
  if (path->is_in_preload)
    leaf.context = add_named_call(self, path->context, SONDE_MEASURING_NAME);
  else if (path->is_shown)
    leaf.context =
        sonde_builder_add_context(self->builder, &(SondeContext){.parent = path->context,
                                                                 .kind = SONDE_CONTEXT_INSTRUCTION,
                                                                 .module = get_module(self, module),
                                                                 .module_offset = module_offset});
  return leaf;
}
