// Writes trace.db and the weights beside it. A line must be contiguous there while threads'
// samples arrive mixed, so long lines wait in a spill file until their profile ends.
#include "builder-private.h"

enum { BLOCK_ELEMENTS = 4096, BLOCK_BYTES = BLOCK_ELEMENTS * sizeof(SondeTraceElement) };

void sonde_profile_builder_add_sample(SondeProfileBuilder *profile,
                                      const SondeTraceElement *element) {
  // The format forbids two idle elements in a row.
  if (!element->context && !profile->last_context)
    return;
  profile->last_context = element->context;
  sonde_profile_builder_add_cost(profile, element->context, element->metric, element->weight);
  if (element->twin)
    sonde_profile_builder_add_cost(profile, element->context, element->twin - 1, element->weight);
  g_array_append_vals(profile->elements, element, 1);
  if (profile->elements->len == BLOCK_ELEMENTS) {
    guint64 at =
        sonde_output_file_write(&profile->builder->spill, profile->elements->data, BLOCK_BYTES);
    g_array_append_val(profile->spilled_blocks, at);
    g_array_set_size(profile->elements, 0);
  }
}

static void write_elements(SondeBuilder *self, const SondeTraceElement *elements, guint count) {
  if (!count)
    return;
  g_autofree V4TraceElement *stored = g_new(V4TraceElement, count);
  g_autofree guint64 *weights = g_new(guint64, count);
  for (guint i = 0; i < count; i++) {
    stored[i] = (V4TraceElement){elements[i].time_ns, elements[i].context};
    weights[i] = (guint64)elements[i].metric << SONDE_METRIC_SHIFT |
                 (guint64)elements[i].twin << SONDE_TWIN_SHIFT |
                 MIN((guint64)elements[i].weight, SONDE_MAX_WEIGHT);
  }
  sonde_output_file_write(&self->trace, stored, count * sizeof *stored);
  if (!self->is_import)
    sonde_output_file_write(&self->weights, weights, count * sizeof *weights);
  self->first_ns = MIN(self->first_ns, elements[0].time_ns);
  self->last_ns = MAX(self->last_ns, elements[count - 1].time_ns);
}

void sonde_builder_write_trace_line(SondeBuilder *self, const SondeProfileBuilder *profile) {
  V4TraceLine line = {.profile = self->infos->len - 1,
                      .start = sonde_output_file_align(&self->trace)};
  for (guint i = 0; i < profile->spilled_blocks->len; i++) {
    g_autofree SondeTraceElement *block = g_malloc0(BLOCK_BYTES);
    sonde_output_file_read_back(&self->spill, g_array_index(profile->spilled_blocks, guint64, i),
                                block, BLOCK_BYTES);
    write_elements(self, block, BLOCK_ELEMENTS);
  }
  write_elements(self, (const SondeTraceElement *)profile->elements->data, profile->elements->len);
  line.end = self->trace.size;
  g_array_append_val(self->trace_lines, line);
}

gboolean sonde_builder_finish_traces(SondeBuilder *self, GError **error) {
  guint64 start = sonde_output_file_align(&self->trace);
  V4Traces traces = {
      .list = {start + sizeof traces, self->trace_lines->len, sizeof(V4TraceLine)},
      .first_ns = MIN(self->first_ns, self->last_ns),
      .last_ns = self->last_ns,
  };
  sonde_output_file_write(&self->trace, &traces, sizeof traces);
  sonde_output_file_write(&self->trace, self->trace_lines->data,
                          self->trace_lines->len * sizeof(V4TraceLine));
  sonde_output_file_end_section(&self->trace, 0, start);
  gboolean ok = sonde_output_file_close(&self->spill, error) &&
                sonde_output_file_close(&self->weights, error) &&
                sonde_output_file_end_v4(&self->trace, V4_TRACE, error);
  self->facts->trace_bytes = self->trace.size;
  return ok;
}
