#include "mapped-file.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <string.h>

gboolean sonde_mapped_file_set_damaged(const SondeMappedFile *file, const char *part,
                                       GError **error) {
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("“%s” is damaged in its %s"),
              file->path, part);
  return FALSE;
}

gboolean sonde_set_damaged(const char *path, GError **error) {
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("“%s” is damaged"), path);
  return FALSE;
}

gboolean sonde_set_prerelease(const char *path, GError **error) {
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
              _("“%s” has the layout of an HPCToolkit development version from before its release "
                "2022.10. Make the database again with a later hpcprof"),
              path);
  return FALSE;
}

static gboolean check_frame(const SondeMappedFile *file, const V4FileType *type, GError **error) {
  const V4Header *header = sonde_mapped_file_get(file, V4Header, 0);
  if (header && !memcmp(header, "HPCPROF-", strlen("HPCPROF-")))
    return sonde_set_prerelease(file->path, error);
  if (!header || memcmp(header->magic, V4_MAGIC, sizeof header->magic) != 0 ||
      memcmp(header->format, type->format, sizeof header->format) != 0)
    return sonde_mapped_file_set_damaged(file, _("header"), error);
  if (header->major != V4_MAJOR) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” has format version %u, and this Sonde reads version %u. A newer Sonde may "
                  "read it"),
                file->path, header->major, V4_MAJOR);
    return FALSE;
  }
  if (memcmp(file->bytes + file->size - V4_FOOTER_BYTES, type->footer, V4_FOOTER_BYTES) != 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("“%s” is damaged: its end is missing"), file->path);
    return FALSE;
  }
  return TRUE;
}

gboolean sonde_mapped_file_open(SondeMappedFile *file, const char *folder, const V4FileType *type,
                                GError **error) {
  file->path = g_build_filename(folder, type->name, NULL);
  file->map = g_mapped_file_new(file->path, FALSE, error);
  if (!file->map)
    return FALSE;
  file->bytes = (const guint8 *)g_mapped_file_get_contents(file->map);
  file->size = g_mapped_file_get_length(file->map);
  return check_frame(file, type, error);
}

void sonde_mapped_file_clear(SondeMappedFile *file) {
  g_clear_pointer(&file->map, g_mapped_file_unref);
  g_free(file->path);
  *file = (SondeMappedFile){0};
}

const void *sonde_mapped_file_get_array(const SondeMappedFile *file, guint64 at, guint64 count,
                                        guint64 stride, gsize least_stride) {
  if (count == 0)
    return file->bytes;
  if (stride < least_stride || at > file->size || count > (file->size - at) / stride)
    return NULL;
  return file->bytes + at;
}

const void *sonde_mapped_file_get_section(const SondeMappedFile *file, guint index, gsize bytes) {
  const V4Section *section =
      sonde_mapped_file_get(file, V4Section, sizeof(V4Header) + index * sizeof(V4Section));
  return section ? sonde_mapped_file_get_array(file, section->at, 1, bytes, bytes) : NULL;
}

const char *sonde_mapped_file_get_string(const SondeMappedFile *file, guint64 at) {
  if (at >= file->size || !memchr(file->bytes + at, 0, file->size - at))
    return NULL;
  return (const char *)file->bytes + at;
}
