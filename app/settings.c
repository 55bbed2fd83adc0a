#include "settings.h"

static char *dup_path(void) {
  return g_build_filename(g_get_user_config_dir(), "sonde", "settings.ini", NULL);
}

static GKeyFile *load(void) {
  g_autofree char *path = dup_path();
  GKeyFile *file = g_key_file_new();
  g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
  return file;
}

// The variables that a user gives a program may be secrets.
static void save(GKeyFile *file) {
  g_autofree char *path = dup_path(), *folder = g_path_get_dirname(path);
  g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
  g_autoptr(GError) error = NULL;
  g_mkdir_with_parents(folder, 0700);
  if (!g_file_set_contents_full(path, text, -1,
                                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                0600, &error))
    g_message("%s", error->message);
}

char *sonde_settings_dup_field(const char *name) {
  g_autoptr(GKeyFile) file = load();
  char *value = g_key_file_get_string(file, "Record", name, NULL);
  return value ? value : g_strdup("");
}

void sonde_settings_set_field(const char *name, const char *value) {
  g_autoptr(GKeyFile) file = load();
  g_autofree char *old = g_key_file_get_string(file, "Record", name, NULL);
  g_key_file_set_string(file, "Record", name, value);
  if (!g_str_equal(old ? old : "", value))
    save(file);
}

int sonde_settings_get_number(const char *name) {
  g_autoptr(GKeyFile) file = load();
  return g_key_file_get_integer(file, "View", name, NULL);
}

void sonde_settings_set_number(const char *name, int value) {
  g_autoptr(GKeyFile) file = load();
  g_key_file_set_integer(file, "View", name, value);
  save(file);
}

// Stored as URIs, since a path need not be UTF-8.
GStrv sonde_settings_dup_recent(void) {
  g_autoptr(GKeyFile) file = load();
  g_auto(GStrv) uris = g_key_file_get_string_list(file, "Runs", "recent", NULL, NULL);
  g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
  for (char **uri = uris; uri && *uri; uri++) {
    g_autofree char *folder = g_filename_from_uri(*uri, NULL, NULL);
    if (folder)
      g_strv_builder_add(folders, folder);
  }
  return g_strv_builder_end(folders);
}

void sonde_settings_note_recent(const char *folder, gboolean is_usable) {
  enum { MOST = 8 };
  g_autoptr(GKeyFile) file = load();
  g_auto(GStrv) old = g_key_file_get_string_list(file, "Runs", "recent", NULL, NULL);
  g_autofree char *uri = g_filename_to_uri(folder, NULL, NULL);
  const char *uris[MOST] = {uri};
  gsize count = is_usable && uri;
  for (char **other = old; other && *other && count < MOST; other++)
    if (g_strcmp0(*other, uri) != 0)
      uris[count++] = *other;
  g_key_file_set_string_list(file, "Runs", "recent", uris, count);
  save(file);
}
