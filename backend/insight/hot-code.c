#include "hot-code.h"

#include "query/pattern.h"
#include "sampled-code.h"
#include "suspects.h"

enum { N_WIDTHS = 4 }; // From 64 bits, each twice the last.

typedef struct {
  SondeHotLoop loop;
  double by_width[N_WIDTHS];
  double most, most_calling; // Of one context.
} Loop;

typedef struct {
  const SondeEvidence *evidence;
  SondeCodeReader *code;
  GHashTable *loops; // By scope.
  double *unoptimised;
  GRegex *computing;
} Examiner;

// Through inlined calls, but not out of the function that runs.
static guint32 find_loop(SondeCallTree *tree, guint32 node) {
  while (node && tree->nodes[node].kind != SONDE_KIND_LOOP &&
         tree->nodes[node].kind != SONDE_KIND_FUNCTION)
    node = tree->nodes[node].parent;
  return tree->nodes[node].kind == SONDE_KIND_LOOP ? node : 0;
}

static Loop *add_to_loop(const Examiner *self, guint32 node, double seconds) {
  gpointer scope = GUINT_TO_POINTER(self->evidence->tree->nodes[node].scope);
  Loop *loop = g_hash_table_lookup(self->loops, scope);
  if (!loop)
    g_hash_table_insert(self->loops, scope, loop = g_new0(Loop, 1));
  loop->loop.seconds += seconds;
  if (seconds > loop->most) {
    loop->most = seconds;
    loop->loop.node = node;
  }
  return loop;
}

static void add_library_time(const Examiner *self, guint32 context, double seconds) {
  SondeCallTree *tree = self->evidence->tree;
  guint32 call = sonde_find_own_call(self->evidence, context),
          node = find_loop(tree, tree->nodes[call].parent);
  const SondeScope *callee = &tree->scopes[tree->nodes[call].scope];
  const char *module = sonde_database_get_module(tree->database, callee->module);
  if (!node || !(sonde_pattern_matches(self->computing, callee->name) ||
                 (module && sonde_pattern_matches(self->computing, module))))
    return;
  Loop *loop = add_to_loop(self, node, seconds);
  loop->loop.calling += seconds;
  if (seconds > loop->most_calling) {
    loop->most_calling = seconds;
    loop->loop.callee = call;
  }
}

static void add_own_time(const Examiner *self, guint32 context, double seconds) {
  SondeCallTree *tree = self->evidence->tree;
  SondeSampledCode code = sonde_code_reader_examine(self->code, &tree->contexts[context]);
  if (code.is_unoptimised)
    self->unoptimised[context] = seconds;
  guint32 node = find_loop(tree, tree->node_by_context[context]);
  if (!node)
    return;
  Loop *loop = add_to_loop(self, node, seconds);
  if (code.is_unoptimised)
    return;
  loop->loop.dividing += code.divides ? seconds : 0;
  loop->loop.arithmetic += code.arithmetic_bits ? seconds : 0;
  if (code.arithmetic_bits)
    loop->by_width[MIN(g_bit_storage(code.arithmetic_bits / 128) - (code.arithmetic_bits < 128),
                       N_WIDTHS - 1)] += seconds;
}

static int compare_loops(gconstpointer a, gconstpointer b) {
  const SondeHotLoop *x = a, *y = b;
  return x->seconds != y->seconds ? (x->seconds < y->seconds ? 1 : -1)
                                  : (int)x->node - (int)y->node;
}

static void collect_loop(gpointer, gpointer data, gpointer list) {
  Loop *loop = data;
  guint widest = 0;
  for (guint i = 1; i < N_WIDTHS; i++)
    widest = loop->by_width[i] > loop->by_width[widest] ? i : widest;
  loop->loop.vector_bits = loop->loop.arithmetic > 0.1 * loop->loop.seconds ? 64u << widest : 0;
  g_array_append_val((GArray *)list, loop->loop);
}

// A function from the system's headers is compiled into the program's own module.
static gboolean is_in_library(const SondeEvidence *evidence, guint32 context, guint32 host) {
  SondeCallTree *tree = evidence->tree;
  if (!evidence->libraries[tree->nodes[host].scope])
    return FALSE;
  guint32 own = sonde_call_tree_get_caller(tree, sonde_find_own_call(evidence, context));
  return tree->scopes[tree->nodes[host].scope].module !=
         tree->scopes[tree->nodes[own].scope].module;
}

SondeHotCode sonde_examine_hot_code(const SondeEvidence *evidence) {
  SondeCallTree *tree = evidence->tree;
  g_autoptr(SondeCodeReader) code = sonde_code_reader_new(tree->database);
  g_autoptr(GHashTable) loops = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GRegex) computing =
      g_regex_new("/lib(m|mvec)[.-][^/]*$|^_*(mem(cpy|move|set|cmp)|str(len|n?cmp|n?cpy|chr))",
                  G_REGEX_OPTIMIZE, 0, NULL);
  Examiner self = {evidence, code, loops, sonde_evidence_new_weights(evidence), computing};
  for (guint32 context = 1; context < tree->n_contexts; context++) {
    guint32 host = evidence->critical[context] > 0
                       ? sonde_call_tree_find_host(tree, tree->node_by_context[context])
                       : 0;
    if (host && is_in_library(evidence, context, host))
      add_library_time(&self, context, evidence->critical[context]);
    else if (host)
      add_own_time(&self, context, evidence->critical[context]);
  }
  SondeHotCode hot = {
      g_array_new(FALSE, FALSE, sizeof(SondeHotLoop)), self.unoptimised,
      (guint)CLAMP(sonde_facts_get_number(evidence->facts, "vector_bits"), 0, 4096)};
  g_hash_table_foreach(loops, collect_loop, hot.loops);
  g_array_sort(hot.loops, compare_loops);
  return hot;
}

void sonde_hot_code_clear(SondeHotCode *self) {
  g_clear_pointer(&self->loops, g_array_unref);
  g_clear_pointer(&self->unoptimised, g_free);
}
