#include "function.h"

#include "debug-names.h"
#include "inline-tree.h"
#include "interner.h"
#include "loops.h"
#include "names.h"
#include "symbols.h"

#include <dwarf.h>

// Where a loop stands in the source.
typedef struct {
  const SondeInlinedCall *owner; // NULL until worked out.
  gboolean has_source;
  SondeSourceLine source;
} Placement;

typedef struct {
  const SondeCodeScope *parent;
  gconstpointer what; // A SondeInlinedCall or a Placement.
} ScopeKey;

struct SondeFunctionStructure {
  SondeWorkbench *bench;
  GArray *ranges; // Sorted.
  const SondeCodeScope *scope;
  SondeInlineTree *inlines;
  SondeFlowGraph *graph; // These three are NULL for code that cannot be decoded.
  SondeLoopNest *nest;
  Placement *placements;
  SondeInterner *scope_ids;
  GPtrArray *scopes;
};

static const SondeCodeScope *keep_scope(SondeWorkbench *bench, const SondeCodeScope *scope) {
  SondeCodeScope *kept = g_memdup2(scope, sizeof *scope);
  g_ptr_array_add(bench->scopes, kept);
  return kept;
}

static const char *keep_string(SondeWorkbench *bench, char *text) {
  g_autofree char *given = text;
  return given ? g_string_chunk_insert_const(bench->strings, given) : NULL;
}

static SondeSourceLine get_definition(SondeWorkbench *bench, Dwarf_Die *die) {
  return sonde_debug_reader_get_position(bench->debug, die, DW_AT_decl_file, DW_AT_decl_line);
}

// A symbol has the parameters of a C++ function without linkage, and the public name of a C
// library's function, where DWARF has neither.
static void name_from_debug_info(SondeWorkbench *bench, Dwarf_Die *die, SondeCodeScope *scope) {
  gboolean is_from_mangled;
  const char *name = keep_string(bench, sonde_debug_dup_name(die, &is_from_mangled));
  scope->name = scope->inlined_name = name;
  const SondeSymbol *symbol = sonde_symbols_find(bench->binary, scope->address);
  if (symbol && !is_from_mangled &&
      (!name || sonde_name_is_mangled(symbol->name) ||
       strspn(symbol->name, "_") < strspn(name, "_")))
    scope->name = keep_string(bench, sonde_name_from_symbol(symbol->name));
}

static gboolean never_returns(const SondeInstruction *call, gpointer data) {
  SondeWorkbench *bench = data;
  gpointer target = GSIZE_TO_POINTER(call->target), answer;
  if (!g_hash_table_lookup_extended(bench->never_returns, target, NULL, &answer)) {
    answer = GINT_TO_POINTER(sonde_symbols_never_returns(bench->binary, call));
    g_hash_table_insert(bench->never_returns, target, answer);
  }
  return answer != NULL;
}

SondeFunctionStructure *sonde_function_structure_new(SondeWorkbench *bench, guint64 address) {
  SondeFunctionStructure *self = g_new0(SondeFunctionStructure, 1);
  self->bench = bench;
  self->ranges = g_array_new(FALSE, FALSE, sizeof(SondeRange));
  SondeCodeScope scope = {.kind = SONDE_CODE_FUNCTION};
  Dwarf_Die die;
  gboolean has_die = sonde_debug_reader_find_function(bench->debug, address, &die);
  if (has_die)
    sonde_debug_append_ranges(&die, self->ranges);
  else
    scope.name =
        keep_string(bench, sonde_symbols_find_function(bench->binary, address, self->ranges));
  scope.address = g_array_index(self->ranges, SondeRange, 0).start;
  sonde_ranges_sort(self->ranges);
  if (has_die) {
    name_from_debug_info(bench, &die, &scope);
    scope.source = get_definition(bench, &die);
  }
  if (!scope.source.file)
    scope.source = sonde_debug_reader_find_line(bench->debug, scope.address);
  self->scope = keep_scope(bench, &scope);
  self->inlines = sonde_inline_tree_new(has_die ? &die : NULL);

  if (bench->binary->decoder) {
    SondeFlowSource source = {bench->binary->decoder, bench->binary->segments, never_returns,
                              bench};
    self->graph = sonde_flow_graph_new(&source, self->ranges, scope.address);
    self->nest = sonde_loop_nest_new(self->graph);
    self->placements = g_new0(Placement, self->nest->loops->len);
  }
  self->scope_ids = sonde_interner_new(sizeof(ScopeKey));
  self->scopes = g_ptr_array_new();
  return self;
}

void sonde_function_structure_free(SondeFunctionStructure *self) {
  g_array_unref(self->ranges);
  sonde_inline_tree_free(self->inlines);
  g_clear_pointer(&self->graph, sonde_flow_graph_free);
  g_clear_pointer(&self->nest, sonde_loop_nest_free);
  g_free(self->placements);
  sonde_interner_free(self->scope_ids);
  g_ptr_array_unref(self->scopes);
  g_free(self);
}

gboolean sonde_function_structure_holds(const SondeFunctionStructure *self, guint64 address) {
  return sonde_ranges_find(self->ranges, address) >= 0;
}

void sonde_function_structure_list(const SondeFunctionStructure *self, GPtrArray *listings) {
  const SondeBinary *binary = self->bench->binary;
  for (guint i = 0; binary->decoder && i < self->ranges->len; i++) {
    SondeRange range = g_array_index(self->ranges, SondeRange, i);
    gsize size;
    const guint8 *bytes = sonde_code_get_bytes(binary->segments, range.start, &size);
    SondeCodeListing listing = {self->scope->address, range.start, binary->decoder->elf_machine,
                                g_bytes_new(bytes, MIN(size, range.end - range.start)),
                                sonde_debug_reader_list_lines(self->bench->debug, range)};
    g_ptr_array_add(listings, g_memdup2(&listing, sizeof listing));
  }
}

static SondeSourceLine get_call_site(SondeFunctionStructure *self, const SondeInlinedCall *call) {
  Dwarf_Die die = call->die;
  return sonde_debug_reader_get_position(self->bench->debug, &die, DW_AT_call_file,
                                         DW_AT_call_line);
}

// The line of `owner` on which the code at `address` stands, or from which it was inlined.
static SondeSourceLine find_line_in(SondeFunctionStructure *self, const SondeInlinedCall *owner,
                                    guint64 address, gboolean *is_own) {
  const SondeInlinedCall *call = sonde_inline_tree_find(self->inlines, address);
  if ((*is_own = call == owner))
    return sonde_debug_reader_find_line(self->bench->debug, address);
  while (call->parent != owner)
    call = call->parent;
  return get_call_site(self, call);
}

static gboolean can_end(const SondeLoop *loop) {
  gboolean leaves = FALSE;
  for (guint i = 0; i < loop->controls->len; i++)
    leaves |= g_array_index(loop->controls, SondeLoopControl, i).leaves;
  return leaves;
}

static void widen_owner(Placement *placement, const SondeInlinedCall *call) {
  placement->owner =
      placement->owner ? sonde_inlined_call_find_common(placement->owner, call) : call;
}

// A loop belongs to the innermost function that holds all the branches that control it, and the
// calls and loops inside it, which no compiler moves there. Its only test may well be inlined.
static const SondeInlinedCall *find_owner(SondeFunctionStructure *self, guint id) {
  Placement *placement = &self->placements[id];
  if (placement->owner)
    return placement->owner;
  const SondeLoop *loop = sonde_loop_nest_get(self->nest, id);
  const SondeLoopControl *controls = (const SondeLoopControl *)loop->controls->data;
  gboolean is_endless = !can_end(loop);
  for (guint i = 0; i < loop->controls->len; i++)
    if (controls[i].leaves || is_endless)
      widen_owner(placement, sonde_inline_tree_find(self->inlines, controls[i].address));
  if (!placement->owner)
    widen_owner(placement, sonde_inline_tree_find(self->inlines, loop->address));
  for (guint block = 0; block < self->graph->blocks->len && placement->owner->depth; block++) {
    guint64 call = sonde_flow_graph_get_block(self->graph, block)->call_address;
    if (call && self->nest->loop_of_block[block] == id)
      widen_owner(placement, sonde_inline_tree_find(self->inlines, call));
  }
  for (guint inner = id + 1; inner < self->nest->loops->len && placement->owner->depth; inner++)
    if (sonde_loop_nest_get(self->nest, inner)->parent == id)
      widen_owner(placement, find_owner(self, inner));
  return placement->owner;
}

// Its line is at best that of a test which both repeats and leaves it, and among equals the first.
static const Placement *place_loop(SondeFunctionStructure *self, guint id) {
  Placement *placement = &self->placements[id];
  if (placement->has_source)
    return placement;
  placement->has_source = TRUE;
  find_owner(self, id);
  const SondeLoop *loop = sonde_loop_nest_get(self->nest, id);
  const SondeLoopControl *controls = (const SondeLoopControl *)loop->controls->data;
  guint count = loop->controls->len;
  gboolean is_endless = !can_end(loop);
  int best = -1;
  for (guint i = 0; i < count; i++) {
    if (!is_endless && !controls[i].leaves)
      continue;
    gboolean is_own;
    SondeSourceLine source = find_line_in(self, placement->owner, controls[i].address, &is_own);
    int merit = 2 * is_own + controls[i].repeats;
    if (source.line && (merit > best || (merit == best && source.line < placement->source.line))) {
      best = merit;
      placement->source = source;
    }
  }
  return placement;
}

static const SondeCodeScope **find_scope(SondeFunctionStructure *self, const SondeCodeScope *parent,
                                         gconstpointer what) {
  guint32 id = sonde_interner_add(self->scope_ids, &(ScopeKey){parent, what});
  if (id == self->scopes->len)
    g_ptr_array_add(self->scopes, NULL);
  return (const SondeCodeScope **)&self->scopes->pdata[id];
}

static const char *name_inlined(SondeWorkbench *bench, Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin = *die;
  dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin);
  const char *name = g_hash_table_lookup(bench->names, origin.addr);
  gboolean is_from_mangled;
  if (!name && !(name = keep_string(bench, sonde_debug_dup_name(&origin, &is_from_mangled))))
    name = "<unknown function>";
  g_hash_table_insert(bench->names, origin.addr, (gpointer)name);
  return name;
}

static const SondeCodeScope *enter_call(SondeFunctionStructure *self, const SondeCodeScope *parent,
                                        const SondeInlinedCall *call) {
  const SondeCodeScope **scope = find_scope(self, parent, call);
  if (!*scope) {
    Dwarf_Die die = call->die;
    const char *name = name_inlined(self->bench, &die);
    *scope = keep_scope(self->bench, &(SondeCodeScope){parent, SONDE_CODE_INLINED, name, name, 0,
                                                       get_definition(self->bench, &die),
                                                       get_call_site(self, call)});
  }
  return *scope;
}

// A compiler that copies a loop's test can leave one cycle inside another.
static const SondeCodeScope *enter_loop(SondeFunctionStructure *self, const SondeCodeScope *parent,
                                        guint loop) {
  SondeSourceLine source = self->placements[loop].source;
  if (parent->kind == SONDE_CODE_LOOP && source.line && source.line == parent->source.line &&
      source.file == parent->source.file)
    return parent;
  const SondeCodeScope **scope = find_scope(self, parent, &self->placements[loop]);
  if (!*scope)
    *scope = keep_scope(self->bench,
                        &(SondeCodeScope){.parent = parent,
                                          .kind = SONDE_CODE_LOOP,
                                          .address = sonde_loop_nest_get(self->nest, loop)->address,
                                          .source = source});
  return *scope;
}

// DWARF decides which function an instruction belongs to. So one that the compiler has moved into
// another function's loop is not shown in that loop.
SondeCodeLocation sonde_function_structure_locate(SondeFunctionStructure *self, guint64 address) {
  const SondeInlinedCall *innermost = sonde_inline_tree_find(self->inlines, address);
  g_autofree const SondeInlinedCall **calls = g_new(const SondeInlinedCall *, innermost->depth + 1);
  for (const SondeInlinedCall *call = innermost; call; call = call->parent)
    calls[call->depth] = call;
  gint block = self->graph ? sonde_ranges_find(self->graph->blocks, address) : -1;
  guint loops[SONDE_MAX_LOOP_DEPTH], n_loops = 0;
  for (guint loop = block < 0 ? 0 : self->nest->loop_of_block[block]; loop;
       loop = sonde_loop_nest_get(self->nest, loop)->parent)
    loops[n_loops++] = loop;

  const SondeCodeScope *scope = self->scope;
  for (guint depth = 0; depth <= innermost->depth; depth++) {
    if (depth)
      scope = enter_call(self, scope, calls[depth]);
    for (guint i = n_loops; i-- > 0;)
      if (place_loop(self, loops[i])->owner == calls[depth])
        scope = enter_loop(self, scope, loops[i]);
  }
  return (SondeCodeLocation){scope, sonde_debug_reader_find_line(self->bench->debug, address)};
}
