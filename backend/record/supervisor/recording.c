#include "recording.h"

#include "file-tree.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <sys/auxv.h>

// The vDSO has no file, but every process on this kernel has the same one as we do.
static char *save_vdso(const char *folder) {
  const Elf64_Ehdr *elf = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
  if (!elf)
    return g_strdup("vdso");
  gsize bytes = elf->e_shoff + (gsize)elf->e_shnum * elf->e_shentsize;
  g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)elf, bytes);
  char *name = g_strdup_printf("vdso-%.12s", digest);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    g_file_set_contents_full(path, (const char *)elf, (gssize)bytes,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0666, NULL);
  return name;
}

guint32 sonde_recording_add_module(SondeRecording *self, SondeMeasurementWriter *writer,
                                   SondeModuleKind kind, const char *path, const guint8 *build_id,
                                   gsize build_id_bytes) {
  static const char deleted[] = " (deleted)";
  gboolean is_gone = kind != SONDE_MODULE_REGION && g_str_has_suffix(path, deleted);
  g_autofree char *name = g_strndup(path, strlen(path) - (is_gone ? strlen(deleted) : 0));
  g_autoptr(GString) hex = g_string_new(NULL);
  for (gsize i = 0; i < build_id_bytes; i++)
    g_string_append_printf(hex, "%02x", build_id[i]);
  SondeMeasuredModule module = {.kind = kind, .path = name, .build_id = hex->str};

  GStatBuf status;
  if (kind == SONDE_MODULE_VDSO) {
    if (!self->vdso_copy)
      self->vdso_copy = save_vdso(self->measurements);
    module.path = self->vdso_copy;
  } else if (kind < SONDE_MODULE_REGION && !build_id_bytes && !is_gone &&
             g_stat(name, &status) == 0) {
    module.bytes = status.st_size;
    module.modified_ns = sonde_get_modified_ns(&status);
  }
  return sonde_measurement_writer_add_module(writer, &module);
}
