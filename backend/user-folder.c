#include "user-folder.h"

#include "file-tree.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <utime.h>

static char *dup_path_for(const char *base, const char *kind, const char *run) {
  g_autofree char *real = realpath(run, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : run, -1);
  return g_strdup_printf("%s/sonde/%s/%.32s", base, kind, digest);
}

static void remove_unused(const char *parent) {
  enum { KEPT_SECONDS = 30 * 24 * 3600 };
  g_autoptr(GDir) folder = g_dir_open(parent, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(parent, name, NULL);
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && status.st_mtime + KEPT_SECONDS < time(NULL))
      sonde_remove_tree(path);
  }
}

char *sonde_make_cache_folder(const char *run) {
  char *path = dup_path_for(g_get_user_cache_dir(), "runs", run);
  if (g_utime(path, NULL) != 0) {
    g_autofree char *parent = g_path_get_dirname(path);
    remove_unused(parent);
    g_mkdir_with_parents(path, 0700);
  }
  return path;
}

char *sonde_dup_data_folder(const char *run) {
  return dup_path_for(g_get_user_data_dir(), "saved", run);
}

// The entries' hashes are added up, so their order does not matter.
char *sonde_dup_folder_stamp(const char *path) {
  guint64 sum = 0;
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    GStatBuf status = {0};
    g_stat(inner, &status);
    g_autofree char *entry = g_strdup_printf("%s %ld %" G_GUINT64_FORMAT, name,
                                             (long)status.st_size, sonde_get_modified_ns(&status));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, entry, -1);
    digest[16] = '\0';
    sum += g_ascii_strtoull(digest, NULL, 16);
  }
  return g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum);
}
