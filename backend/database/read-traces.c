// Reads trace.db, and the sample weights that Sonde keeps beside it.
#include "database-private.h"

#include <glib/gi18n.h>
#include <stdlib.h>

static gboolean read_lines(SondeDatabase *self, guint64 *n_elements) {
  const V4Traces *traces = sonde_mapped_file_get_section(&self->trace, 0, sizeof *traces);
  const void *lines =
      traces ? sonde_mapped_file_get_array(&self->trace, traces->list.at, traces->list.count,
                                           traces->list.stride, sizeof(V4TraceLine))
             : NULL;
  if (!lines)
    return FALSE;
  self->first_ns = traces->first_ns;
  self->last_ns = traces->last_ns;
  for (guint32 i = 0; i < traces->list.count; i++) {
    const V4TraceLine *line = sonde_array_element(lines, i, traces->list.stride);
    if (line->profile >= self->profile_by_stored_index->len || line->end < line->start)
      return FALSE;
    guint32 profile = g_array_index(self->profile_by_stored_index, guint32, line->profile);
    if (profile == SONDE_NO_INDEX)
      return FALSE;
    SondeProfileData *data = &g_array_index(self->profile_data, SondeProfileData, profile);
    data->trace_length = (line->end - line->start) / sizeof(V4TraceElement);
    data->trace = sonde_mapped_file_get_array(&self->trace, line->start, data->trace_length,
                                              sizeof(V4TraceElement), sizeof(V4TraceElement));
    if (!data->trace)
      return FALSE;
    data->first_weight = *n_elements;
    *n_elements += data->trace_length;
  }
  return TRUE;
}

static gboolean map_weights(SondeDatabase *self, guint64 n_elements, GError **error) {
  g_autofree char *path = g_build_filename(self->folder, SONDE_WEIGHTS_FILE, NULL);
  self->weights = g_mapped_file_new(path, FALSE, error);
  if (!self->weights)
    return FALSE;
  return g_mapped_file_get_length(self->weights) == n_elements * sizeof(guint64) ||
         sonde_set_damaged(path, error);
}

// hpcrun traces a thread that does nothing as being in a function of this name.
static void map_traced_ids(SondeDatabase *self) {
  const SondeContext *contexts = (const SondeContext *)self->contexts->data;
  const guint32 *ids = (const guint32 *)self->stored_ids->data;
  g_autofree gboolean *is_idle_function = g_new0(gboolean, self->functions->len);
  for (guint id = 1; !self->facts && id < self->functions->len; id++)
    is_idle_function[id] = !g_strcmp0(sonde_database_get_function(self, id)->name, "<no activity>");
  g_autofree guint8 *is_idle = g_new0(guint8, self->contexts->len);
  self->context_by_traced_id = g_new0(guint32, self->n_stored_ids);
  for (guint i = 1; i < self->contexts->len; i++) {
    is_idle[i] = is_idle[contexts[i].parent] || is_idle_function[contexts[i].function];
    if (!is_idle[i] && ids[i] < self->n_stored_ids)
      self->context_by_traced_id[ids[i]] = i;
  }
}

gboolean sonde_database_read_traces(SondeDatabase *self, GError **error) {
  if ((self->facts && self->facts->trace_bytes != self->trace.size) ||
      !read_lines(self, &self->n_trace_elements))
    return sonde_mapped_file_set_damaged(&self->trace, _("list of traces"), error);
  map_traced_ids(self);
  return !self->facts || map_weights(self, self->n_trace_elements, error);
}

gboolean sonde_database_has_trace(const SondeDatabase *self) {
  guint64 start_ns, end_ns;
  return self->n_trace_elements && sonde_database_get_time_range(self, &start_ns, &end_ns);
}

gboolean sonde_database_has_weights(const SondeDatabase *self) {
  return self->weights != NULL;
}

gboolean sonde_database_get_time_range(const SondeDatabase *self, guint64 *start_ns,
                                       guint64 *end_ns) {
  *start_ns = self->facts ? self->facts->start_ns : self->first_ns;
  *end_ns = self->facts ? self->facts->end_ns : self->last_ns;
  return *start_ns < *end_ns && *end_ns <= G_MAXINT64;
}

guint64 sonde_database_count_trace_elements(const SondeDatabase *self) {
  return self->n_trace_elements;
}

static int compare_spans(const void *a, const void *b) {
  guint64 x = *(const guint64 *)a, y = *(const guint64 *)b;
  return (x > y) - (x < y);
}

// Several times what nine in ten samples last. Bursts of GPU calls shorten those, hence the floor.
static guint64 estimate_longest_span(const SondeProfileData *data) {
  enum { MOST_SPANS = 256, FLOOR_NS = 50000000, FACTOR = 4 };
  guint64 spans[MOST_SPANS], count = MIN(data->trace_length - 1, MOST_SPANS);
  const V4TraceElement *middle = data->trace + (data->trace_length - 1 - count) / 2;
  for (guint64 i = 0; i < count; i++)
    spans[i] = MIN(middle[i + 1].time_ns - middle[i].time_ns, G_MAXINT64 / FACTOR);
  qsort(spans, count, sizeof *spans, compare_spans);
  return MAX(spans[(count - 1) * 9 / 10] * FACTOR, FLOOR_NS);
}

SondeTraceLine sonde_database_get_trace_line(const SondeDatabase *self, guint profile) {
  SondeProfileData *data = &g_array_index(self->profile_data, SondeProfileData, profile);
  gboolean marks_gaps = self->facts || data->trace_length < 2 ||
                        g_array_index(self->profiles, SondeProfile, profile).gpu_stream >= 0;
  if (!data->longest_ns)
    data->longest_ns = marks_gaps ? G_MAXINT64 : estimate_longest_span(data);
  const guint64 *weights =
      self->weights ? (const guint64 *)g_mapped_file_get_contents(self->weights) : NULL;
  return (SondeTraceLine){.elements = data->trace,
                          .weights = weights ? weights + data->first_weight : NULL,
                          .length = data->trace_length,
                          .longest_ns = data->longest_ns,
                          .context_by_id = self->context_by_traced_id,
                          .n_ids = self->n_stored_ids,
                          .n_metrics = self->metrics->len};
}
