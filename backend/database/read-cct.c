// Reads cct.db: one context's values in every profile.
#include "database-private.h"

#include <glib/gi18n.h>

static const V4List *get_list(const SondeDatabase *self) {
  return sonde_mapped_file_get_section(&self->cct, 0, sizeof(V4List));
}

gboolean sonde_database_check_cct(const SondeDatabase *self, GError **error) {
  const V4List *list = get_list(self);
  return (list && sonde_mapped_file_get_array(&self->cct, list->at, list->count, list->stride,
                                              sizeof(V4ContextInfo))) ||
         sonde_mapped_file_set_damaged(&self->cct, _("list of contexts"), error);
}

gboolean sonde_database_add_by_profile(const SondeDatabase *self, guint32 context, guint metric,
                                       double *by_profile) {
  guint32 id = g_array_index(self->stored_ids, guint32, context);
  guint32 metric_id = g_array_index(self->metric_ids, SondeMetricIds, metric).in_profiles;
  if (!self->cct.map)
    return FALSE;
  const V4List *list = get_list(self);
  if (id >= list->count || !self->profiles->len)
    return TRUE;
  const V4ContextInfo *info = sonde_array_element(self->cct.bytes + list->at, id, list->stride);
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
