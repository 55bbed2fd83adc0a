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

// 0 for a file that is not there.
static guint64 read_modified_ns(const char *path) {
  GStatBuf status;
  return g_stat(path, &status) == 0 ? sonde_get_modified_ns(&status) : 0;
}

// Whether anyone can reach and read it.
static gboolean is_public(const char *path) {
  g_autofree char *real = realpath(path, NULL);
  GStatBuf status;
  if (!real || g_stat(real, &status) != 0 || !(status.st_mode & S_IROTH))
    return FALSE;
  for (char *slash; (slash = strrchr(real, '/')) != real;) {
    *slash = 0;
    if (g_stat(real, &status) != 0 || !(status.st_mode & S_IXOTH))
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  GBytes *text;         // NULL if it is nowhere,
  gboolean is_withheld; // and then this says whether it could have been had.
  gboolean is_public;
} Source;

static Source load(const Search *self, const char *path) {
  g_autoptr(GArray) places = list_places(self, path);
  Source source = {0};
  for (guint i = 0; i < places->len && !source.text; i++) {
    const Place *place = &g_array_index(places, Place, i);
    source.is_withheld |= !place->is_allowed && g_file_test(place->path, G_FILE_TEST_IS_REGULAR);
    source.text = place->is_allowed ? sonde_source_load(place->path) : NULL;
    source.is_public = source.text && is_public(place->path);
  }
  return source;
}

// The copy may be from an earlier analysis, and so from before the change.
static gboolean is_edited(const SondeBuiltSource *file, GBytes *copy, guint64 run_end_ns) {
  guint64 built_ns = read_modified_ns(file->binary);
  if (read_modified_ns(file->path) <= (built_ns ? MIN(built_ns, run_end_ns) : run_end_ns) ||
      is_systems(file->path))
    return FALSE;
  g_autoptr(GBytes) now = sonde_source_load(file->path);
  return now && g_bytes_equal(now, copy);
}

gboolean sonde_copy_sources(SondeBuilder *builder, const GArray *files, const char *const *earlier,
                            const SondeAnalysisOptions *options, gboolean is_own, GError **error) {
  SondeFacts *facts = sonde_builder_get_facts(builder);
  g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free),
                       withheld = g_ptr_array_new(), edited = g_ptr_array_new();
  g_autoptr(GHashTable) index =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  Search search = {earlier, options, is_own, folders, index};
  index_folders(&search);
  for (guint id = 1; id < files->len; id++) {
    const SondeBuiltSource *file = &g_array_index(files, SondeBuiltSource, id);
    Source source = load(&search, file->path);
    g_autoptr(GBytes) text = source.text;
    if (text && !sonde_builder_copy_source(builder, id, text, source.is_public, error))
      return FALSE;
    if (text ? is_edited(file, text, facts->end_ns) : source.is_withheld)
      g_ptr_array_add(text ? edited : withheld, (gpointer)file->path);
  }
  if (edited->len)
    sonde_facts_add_note(
        facts,
        _("Source files that are newer than their program: %u, such as “%s”. Their costs may be "
          "shown on the wrong lines. Rebuild and record again."),
        edited->len, (char *)edited->pdata[0]);
  if (withheld->len)
    sonde_facts_add_note(
        facts,
        _("Source files that were not copied into the run: %u, such as “%s”. Its measurements have "
          "been copied or are someone else’s, so they could name any of your files. To allow a "
          "folder, run “sonde analyze -I SOURCE_DIR/+”."),
        withheld->len, (char *)withheld->pdata[0]);
  return TRUE;
}
