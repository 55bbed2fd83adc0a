#include "source.h"

#include "source-text.h"

typedef struct {
  char *from, *to;
} Move;

struct SondeSourceFinder {
  SondeDatabase *database;
  GArray *moves; // The latest first.
};

static void clear_move(gpointer data) {
  Move *move = data;
  g_free(move->from);
  g_free(move->to);
}

SondeSourceFinder *sonde_source_finder_new(SondeDatabase *database) {
  SondeSourceFinder *self = g_new0(SondeSourceFinder, 1);
  self->database = sonde_database_ref(database);
  self->moves = g_array_new(FALSE, FALSE, sizeof(Move));
  g_array_set_clear_func(self->moves, clear_move);
  return self;
}

void sonde_source_finder_free(SondeSourceFinder *self) {
  sonde_database_unref(self->database);
  g_array_unref(self->moves);
  g_free(self);
}

// Each ending that the two paths share tells of a folder that may have moved.
void sonde_source_finder_locate(SondeSourceFinder *self, guint32 file, const char *path) {
  const char *old = sonde_database_get_file(self->database, file)->path;
  gsize from = strlen(old), to = strlen(path);
  guint place = 0;
  do {
    if (!old[from] || old[from] == '/')
      g_array_insert_vals(self->moves, place++, &(Move){g_strndup(old, from), g_strndup(path, to)},
                          1);
  } while (from && to && old[--from] == path[--to]);
}

GStrv sonde_source_finder_dup_candidates(const SondeSourceFinder *self, guint32 id) {
  const SondeSourceFile *file = sonde_database_get_file(self->database, id);
  GPtrArray *paths = g_ptr_array_new();
  char *copy = sonde_database_dup_source_copy(self->database, id);
  if (copy)
    g_ptr_array_add(paths, copy);
  for (guint i = 0; i < self->moves->len; i++) {
    const Move *move = &g_array_index(self->moves, Move, i);
    char *moved = sonde_source_dup_moved_path(file->path, move->from, move->to);
    if (moved)
      g_ptr_array_add(paths, moved);
  }
  if (g_path_is_absolute(file->path))
    g_ptr_array_add(paths, g_strdup(file->path));
  g_ptr_array_add(paths, NULL);
  return (GStrv)g_ptr_array_free(paths, FALSE);
}

char *sonde_source_read(const char *const *candidates) {
  for (; *candidates; candidates++) {
    g_autoptr(GBytes) bytes = sonde_source_load(*candidates);
    if (bytes)
      return g_utf8_make_valid(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  }
  return NULL;
}
