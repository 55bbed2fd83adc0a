// Reads cct.db: one context's values in every profile.
#include "database-private.h"

static const V4ContextInfo *get_info(const SondeDatabase *self, guint32 id) {
  const V4List *list = sonde_mapped_file_get_section(&self->cct, 0, sizeof *list);
  return sonde_array_element(self->cct.bytes + list->at, id, list->stride);
}

gboolean sonde_database_add_by_profile(const SondeDatabase *self, guint32 context, guint metric,
                                       double *by_profile) {
  guint32 id = g_array_index(self->stored_ids, guint32, context);
  guint32 metric_id = g_array_index(self->metric_ids, SondeMetricIds, metric).in_profiles;
  if (id >= self->n_stored_ids || !self->profiles->len)
    return TRUE;
  const V4ContextInfo *info = get_info(self, id);
  const V4ContextValue *values = sonde_mapped_file_get_array(
      &self->cct, info->values, info->n_values, sizeof *values, sizeof *values);
  const V4ContextIndex *indexes = sonde_mapped_file_get_array(
      &self->cct, info->metrics, info->n_metrics, sizeof *indexes, sizeof *indexes);
  if (!values || !indexes)
    return FALSE;
  const guint32 *profiles = (const guint32 *)self->profile_by_stored_index->data;
  for (guint i = 0; i < info->n_metrics; i++) {
    if (indexes[i].metric != metric_id)
      continue;
    guint64 end = i + 1 < info->n_metrics ? indexes[i + 1].start : info->n_values;
    if (end > info->n_values)
      return FALSE;
    for (guint64 at = indexes[i].start; at < end; at++) {
      if (values[at].profile >= self->profile_by_stored_index->len)
        return FALSE;
      if (profiles[values[at].profile] != SONDE_NO_INDEX)
        by_profile[profiles[values[at].profile]] += values[at].value;
    }
  }
  return TRUE;
}
