// Writes cct.db by transposing profile.db, a band of contexts at a time to bound the memory.
#include "builder-private.h"

enum { BAND_VALUES = 1 << 21 };

typedef struct __attribute__((packed)) {
  guint16 metric;
  V4ContextValue stored;
} Cell;

typedef struct {
  const guint8 *profile_db;
  const V4ProfileInfo *profiles; // The summary is first, and is not transposed.
  guint n_profiles;
  guint32 *cursors; // By profile: how many of its contexts are done.
  V4ContextInfo *infos;
  guint n_metric_ids;
  guint64 *starts; // Scratch, by metric id.
} Transposer;

static const V4ProfileIndex *get_index(const Transposer *self, guint profile, guint32 i,
                                       guint64 *end) {
  const V4ProfileInfo *info = &self->profiles[profile];
  const V4ProfileIndex *indexes = (const V4ProfileIndex *)(self->profile_db + info->contexts);
  *end = i + 1 < info->n_contexts ? indexes[i + 1].start : info->n_values;
  return &indexes[i];
}

static void count_values(const Transposer *self) {
  for (guint profile = 1; profile < self->n_profiles; profile++)
    for (guint32 i = 0; i < self->profiles[profile].n_contexts; i++) {
      guint64 end;
      const V4ProfileIndex *index = get_index(self, profile, i, &end);
      self->infos[index->context].n_values += end - index->start;
    }
}

// Groups the cells of the contexts from `first` up to `limit` by context.
static Cell *gather(const Transposer *self, guint32 first, guint32 limit, guint64 n_cells) {
  Cell *cells = g_new(Cell, n_cells + 1);
  g_autofree guint64 *next = g_new0(guint64, limit - first);
  for (guint32 context = first + 1; context < limit; context++)
    next[context - first] = next[context - first - 1] + self->infos[context - 1].n_values;

  for (guint profile = 1; profile < self->n_profiles; profile++) {
    const V4ProfileInfo *info = &self->profiles[profile];
    const V4ProfileValue *values = (const V4ProfileValue *)(self->profile_db + info->values);
    for (guint32 *i = &self->cursors[profile]; *i < info->n_contexts; ++*i) {
      guint64 end;
      const V4ProfileIndex *index = get_index(self, profile, *i, &end);
      if (index->context >= limit)
        break;
      for (guint64 at = index->start; at < end; at++)
        cells[next[index->context - first]++] =
            (Cell){values[at].metric, {profile, values[at].value}};
    }
  }
  return cells;
}

// A counting sort by metric keeps the cells in order of profile.
static void write_block(const Transposer *self, SondeOutputFile *file, const Cell *cells,
                        V4ContextInfo *info) {
  for (guint id = 0; id < self->n_metric_ids; id++)
    self->starts[id] = 0;
  for (guint64 i = 0; i < info->n_values; i++)
    self->starts[cells[i].metric]++;
  V4ContextIndex indexes[SONDE_MAX_METRICS * SONDE_N_SCOPES];
  guint64 start = 0;
  for (guint id = 0; id < self->n_metric_ids; id++) {
    guint64 count = self->starts[id];
    if (count)
      indexes[info->n_metrics++] = (V4ContextIndex){id, start};
    self->starts[id] = start;
    start += count;
  }
  g_autofree V4ContextValue *values = g_new(V4ContextValue, info->n_values + 1);
  for (guint64 i = 0; i < info->n_values; i++)
    values[self->starts[cells[i].metric]++] = cells[i].stored;

  sonde_output_file_align(file);
  info->values = sonde_output_file_write(file, values, info->n_values * sizeof *values);
  info->metrics = sonde_output_file_write(file, indexes, info->n_metrics * sizeof *indexes);
}

static void write_blocks(const Transposer *self, SondeOutputFile *file, guint32 n_contexts) {
  for (guint32 first = 0, limit = 0; first < n_contexts; first = limit) {
    guint64 n_cells = 0;
    while (limit < n_contexts && n_cells < BAND_VALUES)
      n_cells += self->infos[limit++].n_values;
    g_autofree Cell *cells = gather(self, first, limit, n_cells);
    const Cell *next = cells;
    for (guint32 context = first; context < limit; context++) {
      write_block(self, file, next, &self->infos[context]);
      next += self->infos[context].n_values;
    }
  }
}

gboolean sonde_builder_write_cct(SondeBuilder *self, GError **error) {
  g_autoptr(GMappedFile) profile_db = g_mapped_file_new(self->profile.path, FALSE, error);
  g_auto(SondeOutputFile) file = {0};
  if (!profile_db || !sonde_output_file_begin_v4(&file, self->folder, V4_CCT, 1, error))
    return FALSE;

  guint32 n_contexts = sonde_interner_get_count(self->contexts);
  g_autofree V4ContextInfo *infos = g_new0(V4ContextInfo, n_contexts);
  g_autofree guint32 *cursors = g_new0(guint32, self->infos->len);
  guint64 starts[SONDE_MAX_METRICS * SONDE_N_SCOPES];
  Transposer transposer = {.profile_db = (const guint8 *)g_mapped_file_get_contents(profile_db),
                           .profiles = (const V4ProfileInfo *)self->infos->data,
                           .n_profiles = self->infos->len,
                           .cursors = cursors,
                           .infos = infos,
                           .n_metric_ids = self->facts->metrics->len * SONDE_N_SCOPES,
                           .starts = starts};
  count_values(&transposer);
  write_blocks(&transposer, &file, n_contexts);
  sonde_output_file_write_list(&file, 0, infos, n_contexts, sizeof *infos);
  return sonde_output_file_end_v4(&file, V4_CCT, error);
}
