#include "saved.h"

#include "user-folder.h"

#include <glib/gi18n.h>

#define FILE_NAME "saved.ini"

static char *dup_path_in_run(const SondeDatabase *database) {
  return g_build_filename(sonde_database_get_folder(database), "sonde", FILE_NAME, NULL);
}

static char *dup_path(const SondeDatabase *database) {
  if (!database)
    return g_build_filename(g_get_user_config_dir(), "sonde", FILE_NAME, NULL);
  if (sonde_database_is_writable(database))
    return dup_path_in_run(database);
  g_autofree char *folder = sonde_dup_data_folder(sonde_database_get_folder(database));
  return g_build_filename(folder, FILE_NAME, NULL);
}

// The user's own file for a read-only run begins as a copy of the run's.
GKeyFile *sonde_saved_load(const SondeDatabase *database, GError **error) {
  g_autofree char *path = dup_path(database), *text = NULL;
  if (database && !g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_free(path);
    path = dup_path_in_run(database);
  }
  g_autoptr(GKeyFile) file = g_key_file_new();
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&file);
  gsize size;
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;
  gsize mark = g_str_has_prefix(text, "\ufeff") ? strlen("\ufeff") : 0;
  if (g_key_file_load_from_data(file, text + mark, size - mark, G_KEY_FILE_KEEP_COMMENTS, error))
    return g_steal_pointer(&file);
  g_prefix_error(error, _("“%s” is damaged: "), path);
  return NULL;
}

gboolean sonde_saved_store(const SondeDatabase *database, GKeyFile *file, GError **error) {
  g_autofree char *path = dup_path(database), *folder = g_path_get_dirname(path);
  g_mkdir_with_parents(folder, 0700);
  return g_key_file_save_to_file(file, path, error);
}

gboolean sonde_saved_remove(const SondeDatabase *database, const char *kind, const char *name,
                            GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(database, error);
  g_auto(GStrv) groups = file ? sonde_saved_list(file, kind) : NULL;
  for (char **group = groups; group && *group; group++) {
    g_autofree char *other = sonde_saved_dup_name(*group);
    if (g_str_equal(name, other))
      g_key_file_remove_group(file, *group, NULL);
  }
  return file && sonde_saved_store(database, file, error);
}

GStrv sonde_saved_list(GKeyFile *file, const char *kind) {
  g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
  g_autoptr(GStrvBuilder) list = g_strv_builder_new();
  for (char **group = groups; *group; group++)
    if (!g_ascii_strncasecmp(*group, kind, strlen(kind)) && (*group)[strlen(kind)] == ' ')
      g_strv_builder_add(list, *group);
  return g_strv_builder_end(list);
}

void sonde_saved_clear(GKeyFile *file, const char *kind) {
  g_auto(GStrv) groups = sonde_saved_list(file, kind);
  for (char **group = groups; *group; group++)
    g_key_file_remove_group(file, *group, NULL);
}

// A group's name may hold no square bracket.
char *sonde_saved_dup_group(const char *kind, const char *name) {
  g_autofree char *escaped = g_uri_escape_string(name, " ()/:,+*", TRUE);
  return g_strconcat(kind, " ", escaped, NULL);
}

char *sonde_saved_dup_name(const char *group) {
  const char *escaped = strchr(group, ' ') + 1;
  g_autofree char *name = g_uri_unescape_string(escaped, NULL);
  return g_strstrip(g_utf8_make_valid(name ? name : escaped, -1));
}

char *sonde_saved_dup_text(GKeyFile *file, const char *group, const char *key) {
  g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
  char *text = g_key_file_get_string(file, group, key, NULL);
  for (char **typed = keys; !text && typed && *typed; typed++)
    if (!g_ascii_strcasecmp(*typed, key))
      text = g_key_file_get_string(file, group, *typed, NULL);
  return text ? g_strstrip(text) : g_strdup("");
}

guint sonde_saved_get_choice(GKeyFile *file, const char *group, const char *key,
                             const char *const *names, guint count) {
  g_autofree char *text = sonde_saved_dup_text(file, group, key);
  while (--count && g_ascii_strcasecmp(text, names[count]))
    continue;
  return count;
}
