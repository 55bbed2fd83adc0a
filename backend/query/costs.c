#include "costs.h"

#include "own-costs.h"
#include "profile-costs.h"

#include <glib/gi18n.h>

static const SondeSelection everything;

static double *propagate(const SondeCallTree *tree, const GPtrArray *own) {
  gsize stride = (gsize)own->len * 2;
  double *values = g_new0(double, tree->n_nodes *stride + 1);
  for (guint context = 0; context < tree->n_contexts; context++)
    for (guint metric = 0; metric < own->len; metric++) {
      double cost = own->pdata[metric] ? ((const double *)own->pdata[metric])[context] : 0;
      if (cost == 0)
        continue;
      gsize id = tree->node_by_context[context];
      const SondeNode *node = &tree->nodes[id];
      double *exclusive = values + sonde_column(metric, SONDE_EXCLUSIVE);
      values[id * stride + sonde_column(metric, SONDE_INCLUSIVE)] += cost;
      exclusive[id * stride] += cost;
      if (node->frame != id)
        exclusive[node->frame * stride] += cost;
      if (node->kind == SONDE_KIND_LINE && node->parent != node->frame)
        exclusive[node->parent * stride] += cost;
    }
  for (gsize id = tree->n_nodes; id-- > 1;)
    for (gsize column = SONDE_INCLUSIVE; column < stride; column += 2)
      if (values[id * stride + column] != 0)
        values[tree->nodes[id].parent * stride + column] += values[id * stride + column];
  return values;
}

static guint find_main_metric(const SondeMetric *metrics, guint count) {
  for (guint i = 0; i < count; i++)
    if (g_str_has_suffix(metrics[i].unit, "s"))
      return i;
  return 0;
}

static SondeCosts *make(const SondeCallTree *tree, const SondeSelection *selection,
                        const SondeRegion *region, SondeAccuracy accuracy, GPtrArray *own,
                        SondeProfileCosts *by_profile) {
  const SondeMetric *metrics = sonde_database_get_metrics(tree->database, NULL);
  SondeCosts *self = g_atomic_rc_box_new(SondeCosts);
  *self = (SondeCosts){sonde_call_tree_ref(tree),
                       metrics,
                       own->len,
                       find_main_metric(metrics, own->len),
                       sonde_selection_copy(selection),
                       *region,
                       accuracy,
                       g_ptr_array_ref(own),
                       propagate(tree, own),
                       sonde_profile_costs_ref(by_profile)};
  g_array_ref((GArray *)region->profiles);
  return self;
}

static SondeRegion get_region(const SondeSelection *selection, const GArray *profiles) {
  return selection->has_time ? (SondeRegion){profiles, selection->from_ns, selection->to_ns}
                             : (SondeRegion){profiles, 0, G_MAXINT64};
}

static gboolean takes_all_threads(const SondeDatabase *database, const GArray *profiles) {
  guint count;
  sonde_database_get_profiles(database, &count);
  return profiles->len == count;
}

static SondeCosts *new_from_trace(const SondeCallTree *tree, const SondeSelection *selection,
                                  const SondeRegion *region, guint thinning, const SondeJob *job,
                                  GError **error) {
  const SondeDatabase *database = tree->database;
  if (!sonde_database_has_trace(database)) {
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        selection->has_time
            ? _("“%s” has no trace, so a range of time cannot be selected. Record the program with "
                "Sonde, or with “hpcrun -t”")
            : _("“%s” has no complete costs by thread, so ranks and threads cannot be selected"),
        sonde_database_get_folder(database));
    return NULL;
  }
  g_autoptr(GPtrArray) own =
      sonde_trace_own_costs(database, tree->trace, region, thinning, job, error);
  g_autoptr(SondeProfileCosts) by_profile = sonde_profile_costs_new(TRUE);
  SondeAccuracy accuracy = thinning > 1                           ? SONDE_ROUGH
                           : sonde_database_has_weights(database) ? SONDE_EXACT
                                                                  : SONDE_ESTIMATED;
  return own ? make(tree, selection, region, accuracy, own, by_profile) : NULL;
}

SondeCosts *sonde_costs_new(const SondeCallTree *tree, const SondeSelection *selection,
                            const SondeJob *job, GError **error) {
  selection = selection ? selection : &everything;
  g_autoptr(GArray) profiles = sonde_selection_require_profiles(selection, tree->database, error);
  if (!profiles)
    return NULL;
  SondeRegion region = get_region(selection, profiles);
  gboolean takes_all = takes_all_threads(tree->database, profiles);
  if (selection->has_time || (!takes_all && !sonde_database_has_thread_costs(tree->database)))
    return new_from_trace(tree, selection, &region, 1, job, error);
  g_autoptr(GPtrArray) own =
      sonde_read_own_costs(tree->database, takes_all ? NULL : profiles, job, error);
  g_autoptr(SondeProfileCosts) by_profile = sonde_profile_costs_new(FALSE);
  return own ? make(tree, selection, &region, SONDE_EXACT, own, by_profile) : NULL;
}

SondeCosts *sonde_costs_new_rough(const SondeCallTree *tree, const SondeSelection *selection,
                                  const SondeJob *job) {
  enum { QUICK_SAMPLES = 1 << 20, LEAST_THINNING = 16 };
  g_autoptr(GArray) profiles = sonde_selection_list_profiles(selection, tree->database);
  SondeRegion region = get_region(selection, profiles);
  guint64 thinning = sonde_trace_guess_sample_count(tree->trace, &region) / QUICK_SAMPLES;
  gboolean is_stored = !selection->has_time && (takes_all_threads(tree->database, profiles) ||
                                                !sonde_database_has_weights(tree->database));
  return is_stored || thinning < LEAST_THINNING
             ? NULL
             : new_from_trace(tree, selection, &region, MIN(thinning, G_MAXINT), job, NULL);
}

SondeCosts *sonde_costs_new_for_tree(const SondeCosts *costs, const SondeCallTree *tree) {
  return make(tree, &costs->selection, &costs->region, costs->accuracy, costs->own,
              costs->by_profile);
}

SondeCosts *sonde_costs_new_for_database(SondeDatabase *database, const SondeSelection *selection,
                                         GError **error) {
  g_autoptr(SondeCallTree) tree = sonde_call_tree_new(database);
  return sonde_costs_new(tree, selection, NULL, error);
}

SondeCosts *sonde_costs_ref(SondeCosts *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondeCosts *self = data;
  sonde_call_tree_unref(self->tree);
  sonde_selection_clear(&self->selection);
  g_array_unref((GArray *)self->region.profiles);
  g_ptr_array_unref(self->own);
  sonde_profile_costs_unref(self->by_profile);
  g_free((gpointer)self->values);
}

void sonde_costs_unref(SondeCosts *self) {
  g_atomic_rc_box_release_full(self, clear);
}

gboolean sonde_costs_are_whole(const SondeCosts *self) {
  return !self->selection.has_time &&
         takes_all_threads(self->tree->database, self->region.profiles);
}

char *sonde_costs_dup_caveat(const SondeCosts *self) {
  if (self->accuracy == SONDE_EXACT)
    return NULL;
  if (self->accuracy == SONDE_ROUGH)
    return g_strdup(_("These costs are a first estimate, from a part of the samples."));
  g_autoptr(GString) unknown = g_string_new(NULL);
  for (guint metric = 0; metric < self->n_metrics; metric++)
    if (!sonde_costs_knows(self, metric))
      g_string_append_printf(unknown, "%s%s", unknown->len ? ", " : "", self->metrics[metric].name);
  return unknown->len ? g_strdup_printf(_("These costs are estimated from the trace. It has no "
                                          "time information for: %s."),
                                        unknown->str)
                      : g_strdup(_("These costs are estimated from the trace."));
}
