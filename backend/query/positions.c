#include "positions.h"

#include "saved.h"

#define KIND "Position"

static void clear_position(gpointer position) {
  g_free(((SondePosition *)position)->name);
}

GArray *sonde_positions_load(const SondeDatabase *database) {
  GArray *positions = g_array_new(FALSE, FALSE, sizeof(SondePosition));
  g_array_set_clear_func(positions, clear_position);
  g_autoptr(GKeyFile) file = sonde_saved_load(database, NULL);
  g_auto(GStrv) groups = file ? sonde_saved_list(file, KIND) : NULL;
  for (char **group = groups; group && *group; group++) {
    SondePosition position = {sonde_saved_dup_name(*group),
                              {g_key_file_get_double(file, *group, "from_ns", NULL),
                               g_key_file_get_double(file, *group, "to_ns", NULL),
                               g_key_file_get_double(file, *group, "first_row", NULL),
                               g_key_file_get_double(file, *group, "end_row", NULL)},
                              g_key_file_get_integer(file, *group, "depth", NULL)};
    g_array_append_val(positions, position);
  }
  return positions;
}

gboolean sonde_position_save(const SondeDatabase *database, const SondePosition *position,
                             GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(database, error);
  if (!file)
    return FALSE;
  g_autofree char *group = sonde_saved_dup_group(KIND, position->name);
  g_key_file_set_double(file, group, "from_ns", position->viewport.from_ns);
  g_key_file_set_double(file, group, "to_ns", position->viewport.to_ns);
  g_key_file_set_double(file, group, "first_row", position->viewport.first_row);
  g_key_file_set_double(file, group, "end_row", position->viewport.end_row);
  g_key_file_set_integer(file, group, "depth", (gint)position->depth);
  return sonde_saved_store(database, file, error);
}

gboolean sonde_position_remove(const SondeDatabase *database, const char *name, GError **error) {
  return sonde_saved_remove(database, KIND, name, error);
}
