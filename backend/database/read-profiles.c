// Reads profile.db: who was measured, and their values.
#include "database-private.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

enum { N_METRIC_IDS = G_MAXUINT16 + 1 };

static gboolean read_identity(const SondeDatabase *self, guint64 at, SondeProfile *profile) {
  const V4Tuple *tuple = sonde_mapped_file_get(&self->profile, V4Tuple, at);
  const V4Id *ids = tuple ? sonde_mapped_file_get_array(&self->profile, at + sizeof *tuple,
                                                        tuple->count, sizeof *ids, sizeof *ids)
                          : NULL;
  *profile = (SondeProfile){-1, -1, -1, -1};
  for (guint i = 0; ids && i < tuple->count; i++) {
    const char *kind = ids[i].kind < self->id_names->len ? self->id_names->pdata[ids[i].kind] : "";
    if (!g_strcmp0(kind, "NODE"))
      profile->host = ids[i].logical;
    else if (!g_strcmp0(kind, "RANK"))
      profile->rank = ids[i].logical;
    else if (!g_strcmp0(kind, "THREAD"))
      profile->thread = ids[i].logical;
    else if (!g_strcmp0(kind, "GPUSTREAM"))
      profile->gpu_stream = ids[i].logical;
  }
  return ids != NULL;
}

static gboolean read_list(SondeDatabase *self) {
  const V4List *list =
      sonde_mapped_file_get_section(&self->profile, V4_PROFILE_INFOS, sizeof *list);
  const void *infos = list ? sonde_mapped_file_get_array(&self->profile, list->at, list->count,
                                                         list->stride, sizeof(V4ProfileInfo))
                           : NULL;
  if (!infos || list->count == 0)
    return FALSE;
  self->summary = infos;
  for (guint32 i = 0; i < list->count; i++) {
    SondeProfileData data = {.info = sonde_array_element(infos, i, list->stride)};
    guint32 index = SONDE_NO_INDEX;
    if (i > 0 && !(data.info->flags & V4_PROFILE_SUMMARY)) {
      SondeProfile profile;
      if (!read_identity(self, data.info->tuple, &profile))
        return FALSE;
      index = self->profiles->len;
      g_array_append_val(self->profiles, profile);
      g_array_append_val(self->profile_data, data);
    }
    g_array_append_val(self->profile_by_stored_index, index);
  }
  return TRUE;
}

static void index_metric_ids(SondeDatabase *self) {
  memset(self->metric_by_profile_id, 0xff, N_METRIC_IDS * sizeof(guint32));
  memset(self->metric_by_summary_id, 0xff, N_METRIC_IDS * sizeof(guint32));
  for (guint i = 0; i < self->metric_ids->len; i++) {
    const SondeMetricIds *ids = &g_array_index(self->metric_ids, SondeMetricIds, i);
    if (ids->in_profiles != SONDE_NO_INDEX)
      self->metric_by_profile_id[ids->in_profiles] = i;
    if (ids->in_summary != SONDE_NO_INDEX)
      self->metric_by_summary_id[ids->in_summary] = i;
  }
}

// Adds the values of the stored ids below `id_limit`.
static gboolean add_block(const SondeDatabase *self, const V4ProfileInfo *info,
                          const guint32 *metric_by_id, guint32 id_limit, double *const *columns) {
  const V4ProfileValue *values = sonde_mapped_file_get_array(
      &self->profile, info->values, info->n_values, sizeof *values, sizeof *values);
  const V4ProfileIndex *indexes = sonde_mapped_file_get_array(
      &self->profile, info->contexts, info->n_contexts, sizeof *indexes, sizeof *indexes);
  if (!values || !indexes)
    return FALSE;
  for (guint32 i = 0; i < info->n_contexts && indexes[i].context < id_limit; i++) {
    guint64 end = i + 1 < info->n_contexts ? indexes[i + 1].start : info->n_values;
    if (indexes[i].start > end || end > info->n_values)
      return FALSE;
    guint32 context = self->context_by_stored_id[indexes[i].context];
    for (guint64 at = indexes[i].start; context != SONDE_NO_INDEX && at < end; at++) {
      guint32 metric = metric_by_id[values[at].metric];
      if (metric == SONDE_NO_INDEX)
        continue;
      if (!isfinite(values[at].value))
        return FALSE;
      columns[metric][context] += values[at].value;
    }
  }
  return TRUE;
}

// hpcprof can be told to leave the sums out.
static gboolean summary_has_all_sums(const SondeDatabase *self) {
  for (guint i = 0; i < self->metric_ids->len; i++) {
    const SondeMetricIds *ids = &g_array_index(self->metric_ids, SondeMetricIds, i);
    if (ids->in_summary == SONDE_NO_INDEX && ids->in_profiles != SONDE_NO_INDEX)
      return FALSE;
  }
  return TRUE;
}

static gboolean add_values(const SondeDatabase *self, guint profile, guint32 id_limit,
                           double *const *columns, GError **error) {
  gboolean ok = TRUE, all = profile == SONDE_ALL_PROFILES;
  if (all && summary_has_all_sums(self))
    ok = add_block(self, self->summary, self->metric_by_summary_id, id_limit, columns);
  else
    for (guint i = all ? 0 : profile; ok && i < (all ? self->profiles->len : profile + 1); i++)
      ok = add_block(self, g_array_index(self->profile_data, SondeProfileData, i).info,
                     self->metric_by_profile_id, id_limit, columns);
  return ok || sonde_mapped_file_set_damaged(&self->profile, _("values"), error);
}

gboolean sonde_database_add_inclusive(const SondeDatabase *self, guint profile,
                                      double *const *columns, GError **error) {
  return add_values(self, profile, self->n_stored_ids, columns, error);
}

static void drop_empty_metrics(SondeDatabase *self) {
  SondeMetric *metrics = (SondeMetric *)self->metrics->data;
  SondeMetricIds *ids = (SondeMetricIds *)self->metric_ids->data;
  guint kept = 0;
  for (guint i = 0; i < self->metrics->len; i++)
    if (metrics[i].total != 0) {
      metrics[kept] = metrics[i];
      ids[kept++] = ids[i];
    }
  g_array_set_size(self->metrics, kept);
  g_array_set_size(self->metric_ids, kept);
  index_metric_ids(self);
}

gboolean sonde_database_read_profiles(SondeDatabase *self, GError **error) {
  if (!read_list(self))
    return sonde_mapped_file_set_damaged(&self->profile, _("list of profiles"), error);
  self->metric_by_profile_id = g_new(guint32, N_METRIC_IDS);
  self->metric_by_summary_id = g_new(guint32, N_METRIC_IDS);
  index_metric_ids(self);

  g_autofree double **totals = g_new(double *, self->metrics->len);
  for (guint i = 0; i < self->metrics->len; i++)
    totals[i] = &g_array_index(self->metrics, SondeMetric, i).total;
  if (!add_values(self, SONDE_ALL_PROFILES, 1, totals, error))
    return FALSE;
  if (!self->facts)
    drop_empty_metrics(self);
  return TRUE;
}

guint sonde_database_count_ranks(const SondeDatabase *self) {
  g_autoptr(GHashTable) ranks = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < self->profiles->len; i++) {
    SondeProfile *profile = &g_array_index(self->profiles, SondeProfile, i);
    if (profile->rank >= 0)
      g_hash_table_add(ranks, &profile->rank);
  }
  return g_hash_table_size(ranks);
}

gboolean sonde_database_has_thread_costs(const SondeDatabase *self) {
  for (guint i = 0; i < self->profile_data->len; i++)
    if (g_array_index(self->profile_data, SondeProfileData, i).info->n_values)
      return TRUE;
  return self->summary->n_values == 0;
}
