// Finds each thread's part of a legacy database's side files. hpcprof writes a file for each, named
// PROGRAM-RANK-THREAD-HOST-PID[-N], and hpcviewer merges those into one that begins with an index.
#include "legacy-private.h"

#include <glib/gi18n.h>

typedef struct __attribute__((packed)) {
  guint32 rank, thread;
  guint64 at;
} IndexEntry;

typedef struct {
  const SondeLegacy *legacy;
  const char *name; // Of the file that is being read.
  GArray *threads;
  GHashTable *places; // From rank << 32 | thread to an index of `threads`.
} Lister;

void sonde_legacy_add_damage(const SondeLegacy *self, const char *name) {
  if (!*self->damage)
    *self->damage = g_strdup_printf(_("“%s/%s” is damaged. The run is shown without what is lost."),
                                    self->folder, name);
}

// Two processes may have one rank and thread. Each then gets an entry of its own.
static void add_part(Lister *self, guint32 rank, guint32 thread, gboolean is_trace, GBytes *bytes) {
  gpointer key = GSIZE_TO_POINTER((guint64)rank << 32 | thread), found;
  guint index = g_hash_table_lookup_extended(self->places, key, NULL, &found)
                    ? GPOINTER_TO_UINT(found)
                    : self->threads->len;
  for (;; index++) {
    if (index == self->threads->len) {
      g_hash_table_insert(self->places, key, GUINT_TO_POINTER(index));
      g_array_append_vals(self->threads, &(SondeLegacyThread){rank, thread}, 1);
    }
    SondeLegacyThread *entry = &g_array_index(self->threads, SondeLegacyThread, index);
    GBytes **part = is_trace ? &entry->trace : &entry->costs;
    if (entry->rank == rank && entry->thread == thread && !*part) {
      *part = bytes;
      *(is_trace ? &entry->trace_name : &entry->costs_name) = g_intern_string(self->name);
      return;
    }
  }
}

static GBytes *map_file(Lister *self, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(self->legacy->folder, self->name = name, NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

static gboolean add_merged(Lister *self, GBytes *file, gboolean is_trace) {
  enum { HEADER_BYTES = 8, END_MARK_BYTES = 8 };
  gsize size;
  const guint8 *bytes = g_bytes_get_data(file, &size);
  if (size < HEADER_BYTES + END_MARK_BYTES)
    return FALSE;
  guint32 count = GUINT32_FROM_BE(((const guint32 *)bytes)[1]);
  const IndexEntry *index = (const IndexEntry *)(bytes + HEADER_BYTES);
  if (count > (size - HEADER_BYTES) / sizeof *index)
    return FALSE;
  for (guint32 i = 0; i < count; i++) {
    guint64 start = GUINT64_FROM_BE(index[i].at);
    guint64 end = i + 1 < count ? GUINT64_FROM_BE(index[i + 1].at) : size - END_MARK_BYTES;
    if (start > end || end > size)
      return FALSE;
    add_part(self, GUINT32_FROM_BE(index[i].rank), GUINT32_FROM_BE(index[i].thread), is_trace,
             g_bytes_new_from_bytes(file, start, end - start));
  }
  return TRUE;
}

// One that is a single thread's file under the merged file's name does not say whose it is.
static gboolean read_merged(Lister *self, gboolean is_trace, GError **error) {
  const char *name = is_trace ? "experiment.mt" : "experiment-1.mdb";
  g_autoptr(GError) failure = NULL;
  g_autoptr(GBytes) file = map_file(self, name, &failure);
  if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    return TRUE;
  if (!file) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  if ((g_bytes_get_size(file) < 3 || memcmp(g_bytes_get_data(file, NULL), "HPC", 3) != 0) &&
      !add_merged(self, file, is_trace))
    sonde_legacy_add_damage(self->legacy, name);
  return TRUE;
}

static gboolean read_single(Lister *self, const char *name, const GRegex *form, GError **error) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(form, name, 0, &match))
    return TRUE;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  GBytes *file = map_file(self, name, error);
  if (file)
    add_part(self, g_ascii_strtoull(parts[1], NULL, 10), g_ascii_strtoull(parts[2], NULL, 10),
             g_str_equal(parts[3], "hpctrace"), file);
  return file != NULL;
}

static void clear_thread(gpointer data) {
  SondeLegacyThread *thread = data;
  g_clear_pointer(&thread->costs, g_bytes_unref);
  g_clear_pointer(&thread->trace, g_bytes_unref);
}

static int compare_threads(gconstpointer a, gconstpointer b) {
  const SondeLegacyThread *x = a, *y = b;
  if (x->rank != y->rank)
    return x->rank < y->rank ? -1 : 1;
  return (x->thread > y->thread) - (x->thread < y->thread);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GArray *sonde_legacy_list_threads(const SondeLegacy *legacy, GError **error) {
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(SondeLegacyThread));
  g_array_set_clear_func(threads, clear_thread);
  g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
  Lister lister = {legacy, NULL, threads, places};
  g_autoptr(GDir) entries = g_dir_open(legacy->folder, 0, error);
  if (!entries || !read_merged(&lister, FALSE, error))
    return NULL;
  guint n_with_costs = threads->len;
  if (!read_merged(&lister, TRUE, error))
    return NULL;
  gboolean has_merged_traces = FALSE;
  for (guint i = 0; i < threads->len; i++)
    has_merged_traces |= g_array_index(threads, SondeLegacyThread, i).trace != NULL;

  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(entries));)
    if (g_str_has_suffix(name, ".hpctrace") ? !has_merged_traces : !n_with_costs)
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  g_autoptr(GRegex) form =
      g_regex_new("-(\\d{6,9})-(\\d{3,9})-[[:xdigit:]]+-\\d+(?:-\\d+)?\\.(hpctrace|metric-db)$",
                  G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < names->len; i++)
    if (!read_single(&lister, names->pdata[i], form, error))
      return NULL;
  g_array_sort(threads, compare_threads);
  return g_steal_pointer(&threads);
}
