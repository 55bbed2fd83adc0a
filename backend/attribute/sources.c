#include "sources.h"

#include "file-tree.h"
#include "installation.h"
#include "source-text.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

// From a file's name to the paths of all files of that name in the user's source folders.
static void index_folder(GHashTable *index, const char *path, gboolean deeply) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    if (!g_file_test(inner, G_FILE_TEST_IS_DIR)) {
      if (!g_hash_table_contains(index, name))
        g_hash_table_insert(index, g_strdup(name), g_ptr_array_new_with_free_func(g_free));
      g_ptr_array_add(g_hash_table_lookup(index, name), g_steal_pointer(&inner));
    } else if (deeply && *name != '.' && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK)) {
      index_folder(index, inner, TRUE);
    }
  }
}

static GHashTable *index_folders(const char *const *folders) {
  GHashTable *index =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (; folders && *folders; folders++) {
    gboolean deeply = g_str_has_suffix(*folders, "/+");
    g_autofree char *path = g_strndup(*folders, strlen(*folders) - deeply);
    index_folder(index, path, deeply);
  }
  return index;
}

// Among files of the same name, the one whose path ends most like the compiler's.
static const char *find_by_name(GHashTable *index, const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  const GPtrArray *candidates = g_hash_table_lookup(index, name);
  const char *best = NULL;
  gsize best_length = 0;
  for (guint i = 0; candidates && i < candidates->len; i++) {
    const char *candidate = candidates->pdata[i];
    gsize length = 0, a = strlen(path), b = strlen(candidate);
    while (length < MIN(a, b) && path[a - 1 - length] == candidate[b - 1 - length])
      length++;
    if (length > best_length) {
      best = candidate;
      best_length = length;
    }
  }
  return best;
}

static GPtrArray *list_places(const char *path, const char *const *earlier,
                              const SondeAnalysisOptions *options, GHashTable *index) {
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
  for (const char *const *move = options->moves; move && *move; move++) {
    g_auto(GStrv) sides = g_strsplit(*move, "=", 2);
    g_ptr_array_add(places, sonde_source_dup_moved_path(path, sides[0], sides[1]));
  }
  g_autofree char *copy = sonde_builder_dup_copy_path(path);
  for (; *earlier; earlier++)
    g_ptr_array_add(places, sonde_dup_path_within(*earlier, copy));
  g_ptr_array_add(places, sonde_installation_dup_own_path(path));
  g_ptr_array_add(places, g_strdup(find_by_name(index, path)));
  return places;
}

static gboolean is_newer(const char *path, guint64 time_ns) {
  GStatBuf status;
  return g_stat(path, &status) == 0 && (guint64)status.st_mtime > time_ns / 1000000000 + 1;
}

gboolean sonde_copy_sources(SondeBuilder *builder, const GPtrArray *paths,
                            const char *const *earlier, const SondeAnalysisOptions *options,
                            GError **error) {
  SondeFacts *facts = sonde_builder_get_facts(builder);
  g_autoptr(GHashTable) index = index_folders(options->source_folders);
  for (guint id = 1; id < paths->len; id++) {
    const char *path = paths->pdata[id], *place = NULL;
    g_autoptr(GPtrArray) places = list_places(path, earlier, options, index);
    g_autoptr(GBytes) text = NULL;
    for (guint i = 0; i < places->len && !text; i++)
      text = (place = places->pdata[i]) ? sonde_source_load(place) : NULL;
    if (text && !sonde_builder_copy_source(builder, id, text, error))
      return FALSE;
    if (text && g_str_equal(place, path) && is_newer(path, facts->end_ns)) {
      g_autofree char *name = g_utf8_make_valid(path, -1);
      g_ptr_array_add(
          facts->notes,
          g_strdup_printf(_("“%s” was edited after the run, so its lines may have moved."), name));
    }
  }
  return TRUE;
}
