#include "file-tree.h"

#include "file-error.h"

#include <ftw.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
  g_remove(path);
  return 0;
}

void sonde_remove_tree(const char *folder) {
  enum { OPEN_FOLDERS = 16 };
  nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

gboolean sonde_merge_tree(const char *from, const char *to, GError **error) {
  if (g_rename(from, to) == 0)
    return TRUE;
  if (errno != ENOTEMPTY && errno != EEXIST)
    return sonde_set_file_error(error, _("Cannot write “%s”: %s"), to);
  g_autoptr(GDir) folder = g_dir_open(from, 0, error);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner_from = g_build_filename(from, name, NULL);
    g_autofree char *inner_to = g_build_filename(to, name, NULL);
    if (!sonde_merge_tree(inner_from, inner_to, error))
      return FALSE;
  }
  return folder != NULL;
}

gboolean sonde_folder_holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *sonde_dup_path_within(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *real = realpath(path, NULL), *top = realpath(folder, NULL);
  return real && top && g_str_has_prefix(real, top) && real[strlen(top)] == '/'
             ? g_steal_pointer(&real)
             : NULL;
}
