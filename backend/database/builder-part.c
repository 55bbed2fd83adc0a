// Lets other processes write some of a database's profiles. Each writes the same bytes that the
// main builder would, into files of its own, and the main builder appends those.
#include "builder-private.h"

#include "packing.h"

GVariant *sonde_builder_describe(const SondeBuilder *self) {
  GVariantBuilder metrics;
  g_variant_builder_init(&metrics, G_VARIANT_TYPE("a(sst)"));
  for (guint i = 0; i < self->facts->metrics->len; i++) {
    const SondeMetricFacts *metric = &g_array_index(self->facts->metrics, SondeMetricFacts, i);
    g_variant_builder_add(&metrics, "(sst)", metric->name, metric->unit, metric->resolution);
  }
  return g_variant_new("(@ata(sst))", sonde_pack_interner(self->contexts, sizeof(SondeContext)),
                       &metrics);
}

SondeBuilder *sonde_builder_new_part(const char *folder, GVariant *description, GError **error) {
  SondeBuilder *self = sonde_builder_new(folder, error);
  if (!self)
    return NULL;
  gsize count;
  const SondeContext *contexts = sonde_unpack_array(description, 0, sizeof *contexts, &count);
  for (gsize id = 1; id < count; id++)
    sonde_interner_add(self->contexts, &contexts[id]);
  g_autoptr(GVariantIter) metrics = NULL;
  g_variant_get(description, "(ata(sst))", NULL, &metrics);
  guint64 resolution;
  for (const char *name, *unit; g_variant_iter_next(metrics, "(&s&st)", &name, &unit, &resolution);)
    sonde_builder_add_metric(self, name, unit, resolution);
  return self;
}

enum { INFOS, IDENTITIES, TRACE_LINES, SUM_KEYS, SUM_WEIGHTS, TALLY_COUNTS, EXTENT };

typedef struct {
  guint64 first_ns, last_ns;
  guint64 profile_bytes, trace_bytes, weights_bytes, tally_bytes;
} Extent;

GVariant *sonde_builder_finish_part(SondeBuilder *self, GError **error) {
  if (!sonde_output_file_close(&self->spill, error) ||
      !sonde_output_file_close(&self->profile, error) ||
      !sonde_output_file_close(&self->trace, error) ||
      !sonde_output_file_close(&self->tallies, error) ||
      !sonde_output_file_close(&self->weights, error))
    return NULL;
  Extent extent = {self->first_ns,   self->last_ns,      self->profile.size,
                   self->trace.size, self->weights.size, self->tallies.size};
  GVariant *members[] = {[INFOS] = sonde_pack_array(self->infos),
                         [IDENTITIES] = sonde_pack_array(self->identities),
                         [TRACE_LINES] = sonde_pack_array(self->trace_lines),
                         [SUM_KEYS] = sonde_pack_interner(self->sums.keys, sizeof(guint64)),
                         [SUM_WEIGHTS] = sonde_pack_array(self->sums.weights),
                         [TALLY_COUNTS] = sonde_pack_array(self->tally_counts),
                         [EXTENT] = sonde_pack(&extent, 1, sizeof extent)};
  return g_variant_new_tuple(members, G_N_ELEMENTS(members));
}

// Appends a part's file from `start` up to `end`, and tells how far that has moved its bytes.
static gboolean append(SondeOutputFile *file, const char *folder, const char *name, guint64 start,
                       guint64 end, guint64 *shift, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  *shift = sonde_output_file_align(file) - start;
  return sonde_output_file_copy(file, path, start, end, error);
}

static void add_profiles(SondeBuilder *self, GVariant *part, guint64 profile_shift,
                         guint64 trace_shift) {
  gsize count;
  const V4ProfileInfo *infos = sonde_unpack_array(part, INFOS, sizeof *infos, &count);
  const V4TraceLine *lines = sonde_unpack_array(part, TRACE_LINES, sizeof *lines, &count);
  const SondeProfile *identities = sonde_unpack_array(part, IDENTITIES, sizeof *identities, &count);
  g_array_append_vals(self->identities, identities, count);
  for (gsize i = 0; i < count; i++) {
    V4ProfileInfo info = infos[i + 1];
    info.values += profile_shift;
    info.contexts += profile_shift;
    V4TraceLine line = {.profile = self->infos->len,
                        .start = lines[i].start + trace_shift,
                        .end = lines[i].end + trace_shift};
    g_array_append_val(self->infos, info);
    g_array_append_val(self->trace_lines, line);
  }
  const guint64 *counts = sonde_unpack_array(part, TALLY_COUNTS, sizeof *counts, &count);
  g_array_append_vals(self->tally_counts, counts, count);
  const guint64 *keys = sonde_unpack_array(part, SUM_KEYS, sizeof *keys, &count);
  const guint64 *weights = sonde_unpack_array(part, SUM_WEIGHTS, sizeof *weights, &count);
  for (gsize i = 0; i < count; i++)
    sonde_cost_table_add(&self->sums, keys[i] >> 32, (guint32)keys[i], weights[i]);
}

gboolean sonde_builder_add_part(SondeBuilder *self, const char *folder, GVariant *part,
                                GError **error) {
  const Extent *extent = sonde_unpack_array(part, EXTENT, sizeof *extent, &(gsize){0});
  guint64 profile_shift, trace_shift;
  if (!append(&self->profile, folder, V4_PROFILE->name,
              sizeof(V4Header) + V4_PROFILE_SECTIONS * sizeof(V4Section), extent->profile_bytes,
              &profile_shift, error) ||
      !append(&self->trace, folder, V4_TRACE->name, sizeof(V4Header) + sizeof(V4Section),
              extent->trace_bytes, &trace_shift, error) ||
      !append(&self->tallies, folder, SONDE_TALLIES_FILE, 0, extent->tally_bytes, &(guint64){0},
              error) ||
      !append(&self->weights, folder, SONDE_WEIGHTS_FILE, 0, extent->weights_bytes, &(guint64){0},
              error))
    return FALSE;
  add_profiles(self, part, profile_shift, trace_shift);
  self->first_ns = MIN(self->first_ns, extent->first_ns);
  self->last_ns = MAX(self->last_ns, extent->last_ns);
  return TRUE;
}
