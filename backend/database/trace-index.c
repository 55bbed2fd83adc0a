#include "trace-index.h"

#include "file-error.h"
#include "file-tree.h"
#include "output-file.h"
#include "user-folder.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { VERSION = 1, LEAST_SAMPLES = 256, LEAST_CELLS = 64 };

// The file is a stamp, and then each line's levels from the finest. Their sizes follow from the
// trace.
typedef struct {
  char magic[12];
  guint32 version;
  guint64 meta_bytes, trace_bytes, trace_modified_ns;
} Stamp;

typedef struct {
  guint64 first_ns, last_ns; // From the run's start.
  guint64 at;                // In cells.
  guint finest, n_levels;
} Pyramid;

struct SondeTraceIndex {
  SondeDatabase *database;
  SondeWaits waits;
  guint64 start_ns;
  guint n_profiles, n_contexts;
  Pyramid *pyramids;
  GMappedFile *file;
  _Atomic(const SondeCell *) cells; // NULL until the rest is ready.
};

SondeTraceIndex *sonde_trace_index_new(SondeDatabase *database) {
  SondeTraceIndex *self = g_new0(SondeTraceIndex, 1);
  self->database = sonde_database_ref(database);
  self->waits = sonde_find_waits(database);
  sonde_database_get_time_range(database, &self->start_ns, &(guint64){0});
  sonde_database_get_profiles(database, &self->n_profiles);
  sonde_database_get_contexts(database, &self->n_contexts);
  return self;
}

void sonde_trace_index_free(SondeTraceIndex *self) {
  sonde_database_unref(self->database);
  g_free(self->pyramids);
  g_clear_pointer(&self->file, g_mapped_file_unref);
  g_free(self);
}

gboolean sonde_trace_index_is_wanted(const SondeTraceIndex *self) {
  enum { QUICKLY_SCANNED_ELEMENTS = 1 << 20 };
  return !self->cells && sonde_database_has_trace(self->database) &&
         sonde_database_count_trace_elements(self->database) > QUICKLY_SCANNED_ELEMENTS;
}

static guint64 count_cells(const Pyramid *pyramid, guint shift) {
  return (pyramid->last_ns >> shift) - (pyramid->first_ns >> shift) + 1;
}

// Returns the number of cells in all.
static guint64 lay_out(SondeTraceIndex *self) {
  guint64 at = 0;
  g_free(self->pyramids);
  self->pyramids = g_new0(Pyramid, self->n_profiles);
  for (guint i = 0; i < self->n_profiles; i++) {
    SondeTraceLine line = sonde_database_get_trace_line(self->database, i);
    if (line.length < LEAST_SAMPLES)
      continue;
    Pyramid *pyramid = &self->pyramids[i];
    *pyramid = (Pyramid){line.elements[0].time_ns - self->start_ns,
                         line.elements[line.length - 1].time_ns - self->start_ns, at};
    // Probes are made from doubles, which hold 53 bits.
    if (pyramid->first_ns >= pyramid->last_ns || pyramid->last_ns >> 52)
      continue;
    while (count_cells(pyramid, pyramid->finest) > line.length)
      pyramid->finest++;
    for (guint64 count;
         (count = count_cells(pyramid, pyramid->finest + pyramid->n_levels)) >= LEAST_CELLS;
         pyramid->n_levels++)
      at += count;
  }
  return at;
}

static void write_pyramid(const SondeTraceIndex *self, guint profile, SondeOutputFile *file) {
  enum { PIECE = 1 << 12 };
  const Pyramid *pyramid = &self->pyramids[profile];
  SondeTraceLine line = sonde_database_get_trace_line(self->database, profile);
  guint shift = pyramid->finest;
  guint64 count = count_cells(pyramid, shift), first = pyramid->first_ns >> shift;
  g_autofree SondeCell *cells = g_new0(SondeCell, count + PIECE);
  g_autoptr(SondeProbes) probes = sonde_probes_new(0, (double)((guint64)PIECE << shift), PIECE);
  for (guint64 at = 0; at < count; at += PIECE)
    sonde_probe_samples(&line, &self->waits, self->start_ns + ((first + at) << shift), probes,
                        cells + at);
  for (guint level = 0; level < pyramid->n_levels; level++, first /= 2) {
    sonde_output_file_write(file, cells, count * sizeof *cells);
    // The next level has the even ticks. An odd first tick has one before it, where nothing was.
    count = count_cells(pyramid, ++shift);
    for (guint64 i = 0; i < count; i++)
      cells[i] = i == 0 && first % 2 ? 0 : cells[2 * i - first % 2];
  }
}

static gboolean build(const SondeTraceIndex *self, const Stamp *stamp, const char *path,
                      const SondeJob *job, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_strdup_printf(".timeline-%s-%d", g_get_host_name(), getpid());
  g_auto(SondeOutputFile) file = {0};
  gboolean ok = sonde_output_file_open(&file, folder, name, error);
  if (ok)
    sonde_output_file_write(&file, stamp, sizeof *stamp);
  for (guint i = 0; ok && i < self->n_profiles && !file.failure; i++)
    if ((ok = sonde_job_advance(job, _("Indexing the trace"), i, self->n_profiles, error)) &&
        self->pyramids[i].n_levels)
      write_pyramid(self, i, &file);
  ok = ok && sonde_output_file_close(&file, error) &&
       (g_rename(file.path, path) == 0 ||
        sonde_set_file_error(error, _("Cannot write “%s”: %s"), path));
  if (!ok)
    g_unlink(file.path);
  return ok;
}

static Stamp make_stamp(const SondeDatabase *database) {
  const char *folder = sonde_database_get_files_folder(database);
  g_autofree char *meta_path = g_build_filename(folder, V4_META->name, NULL);
  g_autofree char *trace_path = g_build_filename(folder, V4_TRACE->name, NULL);
  GStatBuf meta = {0}, trace = {0};
  g_stat(meta_path, &meta);
  g_stat(trace_path, &trace);
  return (Stamp){"SONDETIMES", VERSION, meta.st_size, trace.st_size, sonde_get_modified_ns(&trace)};
}

static gboolean map(SondeTraceIndex *self, const Stamp *stamp, const char *path, guint64 n_cells) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  if (!file || g_mapped_file_get_length(file) != sizeof *stamp + n_cells * sizeof(SondeCell) ||
      memcmp(g_mapped_file_get_contents(file), stamp, sizeof *stamp) != 0)
    return FALSE;
  self->file = g_steal_pointer(&file);
  self->cells = (const SondeCell *)(g_mapped_file_get_contents(self->file) + sizeof *stamp);
  return TRUE;
}

gboolean sonde_trace_index_load(SondeTraceIndex *self, const SondeJob *job, GError **error) {
  if (self->cells)
    return TRUE;
  guint64 n_cells = lay_out(self);
  Stamp stamp = make_stamp(self->database);
  const char *run = sonde_database_get_folder(self->database);
  g_autofree char *path = g_build_filename(run, "sonde", "timeline", NULL);
  if (map(self, &stamp, path, n_cells))
    return TRUE;
  if (!sonde_database_is_writable(self->database)) {
    g_autofree char *cache = sonde_make_cache_folder(run);
    g_free(path);
    path = g_build_filename(cache, "timeline", NULL);
  }
  return map(self, &stamp, path, n_cells) ||
         (build(self, &stamp, path, job, error) &&
          (map(self, &stamp, path, n_cells) ||
           sonde_set_file_error(error, _("Cannot read “%s”: %s"), path)));
}

void sonde_trace_index_probe(const SondeTraceIndex *self, guint profile, const SondeProbes *probes,
                             SondeCell *cells) {
  const SondeCell *level = self->cells;
  const Pyramid *pyramid = level ? &self->pyramids[profile] : NULL;
  if (!pyramid || !pyramid->n_levels || probes->shift < pyramid->finest) {
    SondeTraceLine line = sonde_database_get_trace_line(self->database, profile);
    sonde_probe_samples(&line, &self->waits, self->start_ns, probes, cells);
    return;
  }
  guint shift = pyramid->finest;
  for (level += pyramid->at; shift < MIN(probes->shift, pyramid->finest + pyramid->n_levels - 1);
       shift++)
    level += count_cells(pyramid, shift);
  guint64 first = pyramid->first_ns >> shift, count = count_cells(pyramid, shift);
  guint finer = probes->shift - shift, limit = self->n_contexts * 2, n_probes = probes->count;
  const guint64 *ticks = probes->ticks;
  for (guint i = 0; i < n_probes; i++) {
    guint64 at = (ticks[i] << finer) - first;
    SondeCell cell = at < count ? level[at] : 0;
    cells[i] = cell < limit ? cell : 0;
  }
}
