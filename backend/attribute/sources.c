#include "sources.h"

#include "file-tree.h"
#include "installation.h"
#include "source-text.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

typedef struct {
  const char *const *earlier;
  const SondeAnalysisOptions *options;
  gboolean is_own;
  GPtrArray *folders; // The user's source folders.
  GHashTable *index;  // From a file's name to the paths of all files of that name in them.
} Search;

// Where a source file may be.
typedef struct {
  char *path;
  gboolean is_allowed;
} Place;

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

static void index_folders(Search *self) {
  for (const char *const *folder = self->options->source_folders; folder && *folder; folder++) {
    gboolean deeply = g_str_has_suffix(*folder, "/+");
    char *path = g_strndup(*folder, strlen(*folder) - deeply);
    g_ptr_array_add(self->folders, path);
    index_folder(self->index, path, deeply);
  }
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

// Whether `path` is `top` or lies below it, wherever links and ".." lead.
static gboolean lies_in(const char *path, const char *top) {
  g_autofree char *real = path ? realpath(path, NULL) : NULL,
                  *real_top = real ? realpath(top, NULL) : NULL;
  g_autofree char *inner = real_top ? sonde_source_dup_moved_path(real, real_top, "") : NULL;
  return inner != NULL;
}

static gboolean is_systems(const char *path) {
  GStatBuf status;
  if (g_stat(path, &status) != 0 || !(status.st_mode & S_IROTH))
    return FALSE;
  g_autofree char *top = sonde_installation_dup_own_path("/usr");
  return lies_in(path, top);
}

static void clear_place(gpointer place) {
  g_free(((Place *)place)->path);
}

// Takes `path`, which may be NULL.
static void add_place(GArray *places, char *path, gboolean is_allowed) {
  if (path)
    g_array_append_vals(places, &(Place){path, is_allowed}, 1);
}

static GArray *list_places(const Search *self, const char *path) {
  GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
  g_array_set_clear_func(places, clear_place);
  for (const char *const *move = self->options->moves; move && *move; move++) {
    g_auto(GStrv) sides = g_strsplit(*move, "=", 2);
    char *moved = sonde_source_dup_moved_path(path, sides[0], sides[1]);
    add_place(places, moved, self->is_own || lies_in(moved, sides[1]));
  }
  g_autofree char *copy = sonde_builder_dup_copy_path(path);
  for (const char *const *earlier = self->earlier; *earlier; earlier++)
    add_place(places, sonde_dup_path_within(*earlier, copy), TRUE);
  char *original = sonde_installation_dup_own_path(path);
  add_place(places, original, self->is_own || is_systems(original));
  const char *namesake = find_by_name(self->index, path);
  gboolean is_allowed = self->is_own;
  for (guint i = 0; i < self->folders->len && !is_allowed; i++)
    is_allowed = lies_in(namesake, self->folders->pdata[i]);
  add_place(places, g_strdup(namesake), is_allowed);
  return places;
}

static gboolean is_newer(const char *path, guint64 time_ns) {
  GStatBuf status;
  return g_stat(path, &status) == 0 && (guint64)status.st_mtime > time_ns / 1000000000 + 1;
}

// NULL if it is nowhere, and then `is_withheld` says whether it could have been had.
static GBytes *load(const Search *self, const char *path, SondeFacts *facts,
                    gboolean *is_withheld) {
  g_autoptr(GArray) places = list_places(self, path);
  *is_withheld = FALSE;
  for (guint i = 0; i < places->len; i++) {
    const Place *place = &g_array_index(places, Place, i);
    *is_withheld |= !place->is_allowed && g_file_test(place->path, G_FILE_TEST_IS_REGULAR);
    GBytes *text = place->is_allowed ? sonde_source_load(place->path) : NULL;
    if (!text)
      continue;
    if (g_str_equal(place->path, path) && is_newer(path, facts->end_ns))
      sonde_facts_add_note(facts, _("“%s” was edited after the run, so its lines may have moved."),
                           path);
    return text;
  }
  return NULL;
}

gboolean sonde_copy_sources(SondeBuilder *builder, const GPtrArray *paths,
                            const char *const *earlier, const SondeAnalysisOptions *options,
                            gboolean is_own, GError **error) {
  SondeFacts *facts = sonde_builder_get_facts(builder);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free),
                       withheld = g_ptr_array_new();
  g_autoptr(GHashTable) index =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  Search search = {earlier, options, is_own, folders, index};
  index_folders(&search);
  for (guint id = 1; id < paths->len; id++) {
    gboolean is_withheld;
    g_autoptr(GBytes) text = load(&search, paths->pdata[id], facts, &is_withheld);
    if (text && !sonde_builder_copy_source(builder, id, text, error))
      return FALSE;
    if (!text && is_withheld)
      g_ptr_array_add(withheld, paths->pdata[id]);
  }
  if (withheld->len)
    sonde_facts_add_note(
        facts,
        _("Source files that were not copied into the run: %u, such as “%s”. Its measurements have "
          "been copied or are someone else’s, so they could name any of your files. To allow a "
          "folder, run “sonde analyze -I SOURCE_DIR/+”."),
        withheld->len, (char *)withheld->pdata[0]);
  return TRUE;
}
