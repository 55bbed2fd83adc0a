// A node's cost is the inclusive cost of its context less that of some others. cct.db has those for
// the whole run. For a range of time they are gathered from the trace.
#include "profile-costs.h"

#include "own-costs.h"

typedef struct __attribute__((packed)) {
  guint32 profile;
  double cost;
} Entry;

// One metric's own costs in order of context, so those of a subtree lie together.
typedef struct {
  gsize *starts;
  Entry *entries;
} Matrix;

struct SondeProfileCosts {
  gboolean is_from_trace;
  GMutex lock;
  GHashTable *matrices; // By metric.
  guint32 *ends;        // By context: the first after its descendants.
};

static void free_matrix(gpointer data) {
  Matrix *matrix = data;
  g_free(matrix->starts);
  g_free(matrix->entries);
  g_free(matrix);
}

SondeProfileCosts *sonde_profile_costs_new(gboolean is_from_trace) {
  SondeProfileCosts *self = g_atomic_rc_box_new0(SondeProfileCosts);
  self->is_from_trace = is_from_trace;
  self->matrices = g_hash_table_new_full(NULL, NULL, NULL, free_matrix);
  g_mutex_init(&self->lock);
  return self;
}

SondeProfileCosts *sonde_profile_costs_ref(SondeProfileCosts *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeProfileCosts *self = data;
  g_mutex_clear(&self->lock);
  g_hash_table_unref(self->matrices);
  g_free(self->ends);
}

void sonde_profile_costs_unref(SondeProfileCosts *self) {
  g_atomic_rc_box_release_full(self, clear);
}

// Appends the entries in order of profile, and beside them their contexts.
static void gather(const SondeCosts *costs, const SondeTraceScale *scale, GArray *entries,
                   GArray *contexts) {
  g_autofree double *sums = g_new0(double, costs->tree->n_contexts * scale->stride);
  g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < costs->region.profiles->len; i++) {
    guint32 profile = g_array_index(costs->region.profiles, guint32, i);
    sonde_trace_add_up_profile(costs->tree->trace, &costs->region, profile, sums,
                               g_array_set_size(touched, 0));
    for (guint t = 0; t < touched->len; t++) {
      guint32 index = g_array_index(touched, guint32, t), context = index / scale->stride;
      if (scale->rates)
        context = scale->rates->first_follower[context];
      for (; context && index % scale->stride == scale->offset;
           context = scale->rates ? scale->rates->next_follower[context] : 0) {
        g_array_append_vals(entries,
                            &(Entry){profile, sonde_trace_scale_apply(scale, sums, context)}, 1);
        g_array_append_val(contexts, context);
      }
      sums[index] = 0;
    }
  }
}

static Matrix *new_matrix(const SondeCosts *costs, const SondeTraceScale *scale) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(guint32));
  gather(costs, scale, entries, contexts);
  Matrix *matrix = g_new(Matrix, 1);
  *matrix = (Matrix){g_new0(gsize, costs->tree->n_contexts + 1), g_new(Entry, entries->len + 1)};
  for (guint i = 0; i < contexts->len; i++)
    matrix->starts[g_array_index(contexts, guint32, i)]++;
  for (guint context = 0; context < costs->tree->n_contexts; context++)
    matrix->starts[context + 1] += matrix->starts[context];
  for (guint i = contexts->len; i-- > 0;)
    matrix->entries[--matrix->starts[g_array_index(contexts, guint32, i)]] =
        g_array_index(entries, Entry, i);
  return matrix;
}

static guint32 *find_ends(const SondeCallTree *tree) {
  guint32 *ends = g_new0(guint32, tree->n_contexts);
  for (guint i = tree->n_contexts; i-- > 0;) {
    ends[i] = MAX(ends[i], i + 1);
    ends[tree->contexts[i].parent] = MAX(ends[tree->contexts[i].parent], ends[i]);
  }
  return ends;
}

static const Matrix *get_matrix(const SondeCosts *costs, guint metric) {
  SondeProfileCosts *self = costs->by_profile;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
  Matrix *matrix = g_hash_table_lookup(self->matrices, GUINT_TO_POINTER(metric));
  SondeTraceScale scale;
  if (!matrix &&
      sonde_find_trace_scale(costs->tree->database, costs->tree->trace, metric, &scale)) {
    g_hash_table_insert(self->matrices, GUINT_TO_POINTER(metric),
                        matrix = new_matrix(costs, &scale));
    self->ends = self->ends ? self->ends : find_ends(costs->tree);
  }
  return matrix;
}

typedef struct {
  const SondeCosts *costs;
  guint metric;
  const Matrix *matrix;
} Source;

static gboolean add_context(const Source *source, guint32 node, double *by_profile) {
  const SondeCallTree *tree = source->costs->tree;
  guint32 context = tree->nodes[node].context;
  const Matrix *matrix = source->matrix;
  if (!matrix)
    return sonde_database_add_by_profile(tree->database, context, source->metric, by_profile);
  for (gsize i = matrix->starts[context];
       i < matrix->starts[source->costs->by_profile->ends[context]]; i++)
    by_profile[matrix->entries[i].profile] += matrix->entries[i].cost;
  return TRUE;
}

// What a line's context holds besides the line stands after it, among its siblings.
static gboolean subtract_calls(const Source *source, guint32 line, double *losses) {
  const SondeCallTree *tree = source->costs->tree;
  gboolean ok = TRUE;
  for (guint32 id = line + 1; id < tree->n_nodes && sonde_call_tree_get_origin(tree, id) >= line;
       id = tree->nodes[id].end)
    if (sonde_call_tree_get_origin(tree, id) == line)
      ok &= add_context(source, id, losses);
  return ok;
}

static gboolean subtract_inner(const Source *source, guint32 outer, double *losses) {
  const SondeNode *nodes = source->costs->tree->nodes;
  gboolean ok = TRUE;
  for (guint32 id = outer + 1; id < nodes[outer].end;) {
    gboolean counts = nodes[id].kind == SONDE_KIND_LINE ||
                      (nodes[id].kind == SONDE_KIND_LOOP && nodes[outer].kind != SONDE_KIND_LOOP);
    ok &= counts || add_context(source, id, losses);
    id = counts ? id + 1 : nodes[id].end;
  }
  return ok;
}

gboolean sonde_costs_add_by_profile(const SondeCosts *costs, guint32 node, guint column,
                                    const SondeProfileSum *sum) {
  Source source = {costs, column / 2};
  if (costs->accuracy == SONDE_ROUGH ||
      (costs->by_profile->is_from_trace ? !(source.matrix = get_matrix(costs, source.metric))
                                        : !sonde_database_has_thread_costs(costs->tree->database)))
    return FALSE;
  if (node && sonde_costs_get(costs, node)[column] == 0)
    return TRUE;
  if (!add_context(&source, node, sum->gains))
    return FALSE;
  if (costs->tree->nodes[node].kind == SONDE_KIND_LINE)
    return subtract_calls(&source, node, sum->losses);
  return column % 2 == SONDE_INCLUSIVE || !node || subtract_inner(&source, node, sum->losses);
}
