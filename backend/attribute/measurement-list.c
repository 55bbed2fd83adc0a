#include "measurement-list.h"

#include "record/format/measurement.h"

#include <glib/gstdio.h>

static void clear_file(gpointer file) {
  g_free(((SondeMeasurementFile *)file)->path);
}

static GArray *new_list(void) {
  GArray *files = g_array_new(FALSE, FALSE, sizeof(SondeMeasurementFile));
  g_array_set_clear_func(files, clear_file);
  return files;
}

static void list_folder(const char *path, const GPtrArray *known, guint run, GArray *files,
                        guint64 *total_bytes) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    g_hash_table_add(names, g_strdup(name));
  for (guint i = 0; known && i < known->len; i++)
    g_hash_table_add(names, g_strdup(known->pdata[i]));
  GHashTableIter all;
  g_hash_table_iter_init(&all, names);
  for (gpointer name; g_hash_table_iter_next(&all, &name, NULL);) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    GStatBuf status;
    if (g_str_has_suffix(name, SONDE_MEASUREMENT_SUFFIX) && g_stat(inner, &status) == 0 &&
        S_ISREG(status.st_mode)) {
      g_array_append_vals(files,
                          &(SondeMeasurementFile){g_steal_pointer(&inner), status.st_size, run}, 1);
      *total_bytes += status.st_size;
    }
  }
}

static int compare_files(gconstpointer a, gconstpointer b) {
  const SondeMeasurementFile *x = a, *y = b;
  return x->run != y->run ? (x->run < y->run ? -1 : 1) : strcmp(x->path, y->path);
}

GPtrArray *sonde_list_measurement_folders(const char *const *folders) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (; *folders; folders++)
    for (guint run = 0;; run++) {
      g_autofree char *path = sonde_dup_measurements_path(*folders, run);
      if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        break;
      g_ptr_array_add(paths, g_steal_pointer(&path));
    }
  return paths;
}

GArray *sonde_list_measurements(const char *folder, const GPtrArray *known, guint64 *total_bytes) {
  g_autoptr(GPtrArray) paths = sonde_list_measurement_folders((const char *[]){folder, NULL});
  GArray *files = new_list();
  *total_bytes = 0;
  for (guint run = 0; run < paths->len; run++)
    list_folder(paths->pdata[run], known, run, files, total_bytes);
  g_array_sort(files, compare_files);
  return files;
}

char *sonde_dup_measurements_path(const char *folder, guint run) {
  return run ? g_strdup_printf("%s/" SONDE_MEASUREMENTS_FOLDER "/run-%u", folder, run + 1)
             : g_build_filename(folder, SONDE_MEASUREMENTS_FOLDER, NULL);
}

GVariant *sonde_pack_measurement_list(const GArray *files) {
  GVariantBuilder list;
  g_variant_builder_init(&list, G_VARIANT_TYPE("a(aytu)"));
  for (guint i = 0; i < files->len; i++) {
    const SondeMeasurementFile *file = &g_array_index(files, SondeMeasurementFile, i);
    g_variant_builder_add(&list, "(^aytu)", file->path, file->bytes, file->run);
  }
  return g_variant_builder_end(&list);
}

GArray *sonde_unpack_measurement_list(GVariant *packed) {
  GArray *files = new_list();
  GVariantIter items;
  g_variant_iter_init(&items, packed);
  for (SondeMeasurementFile file;
       g_variant_iter_next(&items, "(^aytu)", &file.path, &file.bytes, &file.run);)
    g_array_append_val(files, file);
  return files;
}

gboolean sonde_measurement_file_read(const SondeMeasurementFile *file,
                                     const SondeMeasurementVisitor *visitor, gpointer data,
                                     char **damage, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (sonde_measurement_read(file->path, file->bytes, visitor, data, &failure))
    return TRUE;
  if (!g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  *damage = g_utf8_make_valid(failure->message, -1);
  return TRUE;
}
