#include "output-file.h"

#include "file-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

static const guint8 zeros[sizeof(V4Section)];

static void check(SondeOutputFile *file, gboolean ok) {
  if (!ok && !file->failure)
    file->failure = errno ? errno : EIO;
}

gboolean sonde_output_file_open(SondeOutputFile *file, const char *folder, const char *name,
                                GError **error) {
  file->path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(file->path);
  // In a run that someone has sent, a link may be waiting under that name.
  unlink(file->path);
  if (g_mkdir_with_parents(parent, 0777) == 0)
    file->stream = fopen(file->path, "w+xe");
  return file->stream || sonde_set_file_error(error, _("Cannot write “%s”: %s"), file->path);
}

gboolean sonde_output_file_close(SondeOutputFile *file, GError **error) {
  check(file, fclose(g_steal_pointer(&file->stream)) == 0);
  errno = file->failure;
  return !file->failure || sonde_set_file_error(error, _("Cannot write “%s”: %s"), file->path);
}

void sonde_output_file_clear(SondeOutputFile *file) {
  g_clear_pointer(&file->stream, fclose);
  g_clear_pointer(&file->path, g_free);
}

guint64 sonde_output_file_write(SondeOutputFile *file, const void *data, gsize bytes) {
  if (bytes && !file->failure)
    check(file, fwrite_unlocked(data, bytes, 1, file->stream) == 1);
  file->size += bytes;
  return file->size - bytes;
}

guint64 sonde_output_file_write_string(SondeOutputFile *file, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return sonde_output_file_write(file, valid, strlen(valid) + 1);
}

guint64 sonde_output_file_align(SondeOutputFile *file) {
  sonde_output_file_write(file, zeros, -file->size % 8);
  return file->size;
}

gboolean sonde_output_file_copy(SondeOutputFile *file, const char *path, guint64 start, guint64 end,
                                GError **error) {
  enum { PIECE = 1 << 20 };
  g_autofree char *piece = g_malloc(PIECE);
  int other = open(path, O_RDONLY | O_CLOEXEC);
  errno = other < 0 ? errno : ENODATA;
  for (gssize count; other >= 0 && start < end &&
                     (count = pread(other, piece, MIN(end - start, PIECE), (off_t)start)) > 0;
       start += count)
    sonde_output_file_write(file, piece, count);
  gboolean ok = start >= end || sonde_set_file_error(error, _("Cannot read “%s”: %s"), path);
  if (other >= 0)
    close(other);
  return ok;
}

void sonde_output_file_read_back(SondeOutputFile *file, guint64 at, void *data, gsize bytes) {
  check(file, fflush(file->stream) == 0 &&
                  pread(fileno(file->stream), data, bytes, (off_t)at) == (gssize)bytes);
}

gboolean sonde_output_file_begin_v4(SondeOutputFile *file, const char *folder,
                                    const V4FileType *type, guint n_sections, GError **error) {
  if (!sonde_output_file_open(file, folder, type->name, error))
    return FALSE;
  V4Header header = {.magic = V4_MAGIC, .major = V4_MAJOR};
  memcpy(header.format, type->format, sizeof header.format);
  sonde_output_file_write(file, &header, sizeof header);
  for (guint i = 0; i < n_sections; i++)
    sonde_output_file_write(file, zeros, sizeof(V4Section));
  return TRUE;
}

void sonde_output_file_end_section(SondeOutputFile *file, guint section, guint64 start) {
  V4Section entry = {.bytes = file->size - start, .at = start};
  off_t at = (off_t)(sizeof(V4Header) + section * sizeof entry);
  check(file, fflush(file->stream) == 0 &&
                  pwrite(fileno(file->stream), &entry, sizeof entry, at) == sizeof entry);
}

void sonde_output_file_write_list(SondeOutputFile *file, guint section, const void *records,
                                  guint32 count, guint8 stride) {
  guint64 start = sonde_output_file_align(file);
  V4List list = {start + V4_PADDED(sizeof list), count, stride};
  sonde_output_file_write(file, &list, sizeof list);
  sonde_output_file_align(file);
  sonde_output_file_write(file, records, (gsize)count * stride);
  sonde_output_file_end_section(file, section, start);
}

gboolean sonde_output_file_end_v4(SondeOutputFile *file, const V4FileType *type, GError **error) {
  sonde_output_file_align(file);
  sonde_output_file_write(file, type->footer, V4_FOOTER_BYTES);
  return sonde_output_file_close(file, error);
}
