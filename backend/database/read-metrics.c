// Reads the title, the kinds of identifier and the metric descriptions of meta.db.
#include "database-private.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <string.h>

static gboolean read_general(SondeDatabase *self) {
  const V4General *general =
      sonde_mapped_file_get_section(&self->meta, V4_META_GENERAL, sizeof *general);
  const V4IdNames *kinds =
      sonde_mapped_file_get_section(&self->meta, V4_META_ID_NAMES, sizeof *kinds);
  if (!general || !kinds)
    return FALSE;
  const guint8 *names = sonde_mapped_file_get_array(&self->meta, kinds->names, kinds->count,
                                                    sizeof(guint64), sizeof(guint64));
  for (guint i = 0; names && i < kinds->count; i++) {
    guint64 at;
    memcpy(&at, names + i * sizeof at, sizeof at);
    g_ptr_array_add(self->id_names, (gpointer)sonde_database_read_string(self, at));
  }
  self->title = sonde_database_read_string(self, general->title);
  return names && self->title;
}

static gboolean is_inclusive(const SondeDatabase *self, guint64 scope_at) {
  const V4Scope *scope = sonde_mapped_file_get(&self->meta, V4Scope, scope_at);
  return scope && scope->type == V4_SCOPE_EXECUTION;
}

static gboolean find_ids(SondeDatabase *self, const V4Metrics *section, const V4Metric *metric,
                         SondeMetricIds *ids) {
  const void *instances =
      sonde_mapped_file_get_array(&self->meta, metric->instances, metric->n_instances,
                                  section->instance_stride, sizeof(V4ScopeInstance));
  const void *summaries =
      sonde_mapped_file_get_array(&self->meta, metric->summaries, metric->n_summaries,
                                  section->summary_stride, sizeof(V4Summary));
  if (!instances || !summaries)
    return FALSE;
  *ids = (SondeMetricIds){SONDE_NO_INDEX, SONDE_NO_INDEX};
  for (guint i = 0; i < metric->n_instances; i++) {
    const V4ScopeInstance *instance = sonde_array_element(instances, i, section->instance_stride);
    if (is_inclusive(self, instance->scope))
      ids->in_profiles = instance->id;
  }
  for (guint i = 0; i < metric->n_summaries; i++) {
    const V4Summary *summary = sonde_array_element(summaries, i, section->summary_stride);
    if (summary->combine == V4_COMBINE_SUM && is_inclusive(self, summary->scope) &&
        !g_strcmp0(sonde_mapped_file_get_string(&self->meta, summary->formula), "$$"))
      ids->in_summary = summary->id;
  }
  return TRUE;
}

// HPCToolkit puts the unit into the name.
static const char *find_unit(const SondeDatabase *self, guint index, const char *name) {
  if (self->facts)
    return g_array_index(self->facts->metrics, SondeMetricFacts, index).unit;
  static const char *const marks[][2] = {
      {"(sec)", "s"}, {"(s)", "s"}, {"(usec)", "µs"}, {"(us)", "µs"}, {"(B)", "B"}};
  for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
    if (strstr(name, marks[i][0]))
      return marks[i][1];
  return "";
}

static gboolean read_descriptions(SondeDatabase *self, const V4Metrics *section) {
  const void *metrics = sonde_mapped_file_get_array(
      &self->meta, section->metrics, section->n_metrics, section->metric_stride, sizeof(V4Metric));
  if (!metrics)
    return FALSE;
  g_autoptr(GPtrArray) estimated = sonde_facts_list_strings(self->facts, "estimated_metrics");
  for (guint i = 0; i < section->n_metrics; i++) {
    const V4Metric *stored = sonde_array_element(metrics, i, section->metric_stride);
    SondeMetric metric = {.name = sonde_database_read_string(self, stored->name)};
    SondeMetricIds ids;
    if (!metric.name || !find_ids(self, section, stored, &ids))
      return FALSE;
    metric.unit = find_unit(self, i, metric.name);
    metric.is_estimated =
        g_ptr_array_find_with_equal_func(estimated, metric.name, g_str_equal, NULL);
    g_array_append_val(self->metrics, metric);
    g_array_append_val(self->metric_ids, ids);
  }
  return TRUE;
}

gboolean sonde_database_read_metrics(SondeDatabase *self, GError **error) {
  enum { PRERELEASE_METRIC_BYTES = 24 };
  const V4Metrics *section =
      sonde_mapped_file_get_section(&self->meta, V4_META_METRICS, sizeof *section);
  if (section && section->metric_stride == PRERELEASE_METRIC_BYTES)
    return sonde_set_prerelease(self->meta.path, error);
  if (section && section->n_metrics > SONDE_MOST_READ_METRICS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” lists %u metrics, and Sonde takes at most %d metrics"), self->meta.path,
                section->n_metrics, SONDE_MOST_READ_METRICS);
    return FALSE;
  }
  if (!read_general(self))
    return sonde_mapped_file_set_damaged(&self->meta, _("general properties"), error);
  if (!section || !read_descriptions(self, section))
    return sonde_mapped_file_set_damaged(&self->meta, _("list of metrics"), error);
  return TRUE;
}
