// Writes profile.db: each profile's costs, propagated up the tree, and their sum.
#include "builder-private.h"

#include <stdlib.h>

typedef guint64 Scopes[SONDE_N_SCOPES];

// The contexts that have a cost in one profile, in rising order, and their values.
typedef struct {
  GArray *contexts;
  guint32 *slots; // By context: its place in `contexts`.
  guint n_metrics;
  Scopes *values;
} Plane;

static guint64 *get_scopes(const Plane *plane, guint32 context, guint metric) {
  return plane->values[(gsize)plane->slots[context] * plane->n_metrics + metric];
}

static int compare_ids(const void *a, const void *b) {
  guint32 x = *(const guint32 *)a, y = *(const guint32 *)b;
  return (x > y) - (x < y);
}

static void lay_out(Plane *plane, const SondeContext *tree, const SondeCostTable *costs) {
  const guint64 *keys = sonde_interner_get_keys(costs->keys);
  for (guint i = 0; i < costs->weights->len; i++)
    for (guint32 context = keys[i] >> 32; !plane->slots[context]; context = tree[context].parent) {
      plane->slots[context] = TRUE;
      g_array_append_val(plane->contexts, context);
    }
  g_array_sort(plane->contexts, compare_ids);
  for (guint i = 0; i < plane->contexts->len; i++)
    plane->slots[g_array_index(plane->contexts, guint32, i)] = i;

  plane->values = g_new0(Scopes, (gsize)plane->contexts->len * plane->n_metrics);
  for (guint i = 0; i < costs->weights->len; i++) {
    guint64 *scopes = get_scopes(plane, keys[i] >> 32, (guint32)keys[i]);
    for (guint scope = 0; scope < SONDE_N_SCOPES; scope++)
      scopes[scope] = g_array_index(costs->weights, guint64, i);
  }
}

static void propagate(const Plane *plane, const SondeContext *tree) {
  for (guint i = plane->contexts->len; i-- > 1;) {
    guint32 id = g_array_index(plane->contexts, guint32, i);
    const SondeContext *context = &tree[id];
    gboolean lexical =
        context->relation == SONDE_RELATION_LEXICAL && context->kind != SONDE_CONTEXT_ENTRY;
    gboolean in_loop = tree[context->parent].kind == SONDE_CONTEXT_LOOP;
    for (guint metric = 0; metric < plane->n_metrics; metric++) {
      const guint64 *child = get_scopes(plane, id, metric);
      guint64 *parent = get_scopes(plane, context->parent, metric);
      parent[SONDE_SCOPE_EXECUTION] += child[SONDE_SCOPE_EXECUTION];
      if (lexical)
        parent[SONDE_SCOPE_FUNCTION] += child[SONDE_SCOPE_FUNCTION];
      if (lexical && !(in_loop && context->kind == SONDE_CONTEXT_LOOP))
        parent[SONDE_SCOPE_LEX_AWARE] += child[SONDE_SCOPE_FUNCTION];
    }
  }
}

static V4ProfileInfo write_plane(SondeBuilder *self, const Plane *plane) {
  V4ProfileInfo info = {.n_contexts = plane->contexts->len,
                        .values = sonde_output_file_align(&self->profile)};
  g_autofree V4ProfileIndex *indexes = g_new(V4ProfileIndex, info.n_contexts);
  for (guint i = 0; i < info.n_contexts; i++) {
    indexes[i] = (V4ProfileIndex){g_array_index(plane->contexts, guint32, i), info.n_values};
    for (guint metric = 0; metric < plane->n_metrics; metric++) {
      const guint64 *scopes = get_scopes(plane, indexes[i].context, metric);
      guint64 resolution = g_array_index(self->facts->metrics, SondeMetricFacts, metric).resolution;
      for (guint scope = 0; scope < SONDE_N_SCOPES; scope++) {
        if (!scopes[scope])
          continue;
        V4ProfileValue value = {metric * SONDE_N_SCOPES + scope,
                                (double)scopes[scope] / (double)resolution};
        sonde_output_file_write(&self->profile, &value, sizeof value);
        info.n_values++;
      }
    }
  }
  info.contexts = sonde_output_file_align(&self->profile);
  sonde_output_file_write(&self->profile, indexes, info.n_contexts * sizeof *indexes);
  return info;
}

static V4ProfileInfo write_costs(SondeBuilder *self, const SondeCostTable *costs) {
  const SondeContext *tree = sonde_interner_get_keys(self->contexts);
  g_array_set_size(self->slot_by_context, sonde_interner_get_count(self->contexts));
  g_autoptr(GArray) contexts = g_array_new(FALSE, FALSE, sizeof(guint32));
  Plane plane = {.contexts = contexts,
                 .slots = (guint32 *)self->slot_by_context->data,
                 .n_metrics = self->facts->metrics->len};
  lay_out(&plane, tree, costs);
  propagate(&plane, tree);
  V4ProfileInfo info = write_plane(self, &plane);
  for (guint i = 0; i < contexts->len; i++)
    plane.slots[g_array_index(contexts, guint32, i)] = 0;
  g_free(plane.values);
  return info;
}

void sonde_builder_write_profile(SondeBuilder *self, const SondeProfileBuilder *profile) {
  if (!profile->is_nobody) {
    V4ProfileInfo info = write_costs(self, &profile->costs);
    g_array_append_val(self->infos, info);
    g_array_append_val(self->identities, profile->who);
  }
  const guint64 *keys = sonde_interner_get_keys(profile->costs.keys);
  for (guint i = 0; i < profile->costs.weights->len; i++)
    sonde_cost_table_add(&self->sums, keys[i] >> 32, (guint32)keys[i],
                         g_array_index(profile->costs.weights, guint64, i));
}

static guint64 write_identity(SondeOutputFile *file, const SondeProfile *who) {
  const struct {
    guint8 kind;
    gint64 value;
  } parts[] = {{SONDE_ID_NODE, who->host},
               {SONDE_ID_RANK, who->rank},
               {SONDE_ID_THREAD, who->thread},
               {SONDE_ID_GPU_STREAM, who->gpu_stream}};
  V4Id ids[G_N_ELEMENTS(parts)];
  V4Tuple tuple = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    if (parts[i].value >= 0)
      ids[tuple.count++] = (V4Id){.kind = parts[i].kind,
                                  .flags = parts[i].kind == SONDE_ID_NODE ? V4_ID_PHYSICAL : 0,
                                  .logical = parts[i].value,
                                  .physical = parts[i].value};
  guint64 at = sonde_output_file_write(file, &tuple, sizeof tuple);
  sonde_output_file_write(file, ids, tuple.count * sizeof *ids);
  return at;
}

gboolean sonde_builder_finish_profiles(SondeBuilder *self, GError **error) {
  SondeOutputFile *file = &self->profile;
  V4ProfileInfo *infos = (V4ProfileInfo *)self->infos->data;
  infos[0] = write_costs(self, &self->sums);
  infos[0].flags = V4_PROFILE_SUMMARY;

  guint64 start = sonde_output_file_align(file);
  for (guint i = 0; i < self->identities->len; i++)
    infos[i + 1].tuple = write_identity(file, &g_array_index(self->identities, SondeProfile, i));
  sonde_output_file_end_section(file, V4_PROFILE_TUPLES, start);
  sonde_output_file_write_list(file, V4_PROFILE_INFOS, infos, self->infos->len, sizeof *infos);
  return sonde_output_file_end_v4(file, V4_PROFILE, error);
}
