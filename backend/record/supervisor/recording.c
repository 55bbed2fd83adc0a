#include "recording.h"

#include "file-tree.h"
#include "proc-files.h"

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

// The kernel gives the paths of a process's mappings from our own root, where it can.
static char *dup_mapped_path(pid_t pid, guint64 address) {
  enum { INODE = 4, PATH, N_FIELDS };
  g_autofree char *map = sonde_proc_dup_text(pid, "maps", NULL);
  for (char *rest = map, *line; (line = strsep(&rest, "\n"));) {
    if (g_ascii_strtoull(line, NULL, 16) != address)
      continue;
    g_auto(GStrv) fields = g_strsplit(line, " ", N_FIELDS);
    GStatBuf status;
    if (g_strv_length(fields) == N_FIELDS && g_stat(g_strchug(fields[PATH]), &status) == 0 &&
        status.st_ino == g_ascii_strtoull(fields[INODE], NULL, 10))
      return g_strdup(fields[PATH]);
  }
  return NULL;
}

// A mount namespace ends with its processes. The copy is for its owner alone.
static char *dup_copy(const SondeRecording *self, const char *original, const char *identity) {
  g_autofree char *name = g_path_get_basename(original);
  g_autofree char *measurements = g_canonicalize_filename(self->measurements, NULL);
  g_autofree char *folder = g_strdup_printf("%s/binary-%s", measurements, identity);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  g_autoptr(GMappedFile) file = g_mapped_file_new(original, FALSE, NULL);
  return file && g_mkdir_with_parents(folder, 0700) == 0 &&
                 g_file_set_contents_full(path, g_mapped_file_get_contents(file),
                                          (gssize)g_mapped_file_get_length(file),
                                          G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL)
             ? g_steal_pointer(&path)
             : NULL;
}

// After a chroot or in a mount namespace, a path means another file to us. NULL where it does not.
static char *dup_path_in_our_view(const SondeRecording *self, const SondeMappedModule *mapped,
                                  const char *build_id) {
  g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", mapped->pid, mapped->path);
  GStatBuf theirs, ours;
  gboolean is_inside = g_stat(inside, &theirs) == 0 && S_ISREG(theirs.st_mode);
  if (is_inside && g_stat(mapped->path, &ours) == 0 && ours.st_dev == theirs.st_dev &&
      ours.st_ino == theirs.st_ino)
    return NULL;
  char *path = dup_mapped_path(mapped->pid, mapped->address);
  if (path || !is_inside)
    return path;
  g_autofree char *stamp = g_strdup_printf("%jd-%" G_GUINT64_FORMAT, (intmax_t)theirs.st_size,
                                           sonde_get_modified_ns(&theirs));
  return dup_copy(self, inside, *build_id ? build_id : stamp);
}

guint32 sonde_recording_add_module(SondeRecording *self, SondeMeasurementWriter *writer,
                                   const SondeMappedModule *mapped) {
  SondeModuleKind kind = mapped->kind;
  const char *path = mapped->path;
  static const char deleted[] = " (deleted)";
  gboolean is_gone = kind != SONDE_MODULE_REGION && g_str_has_suffix(path, deleted);
  g_autofree char *name = g_strndup(path, strlen(path) - (is_gone ? strlen(deleted) : 0));
  g_autoptr(GString) hex = g_string_new(NULL);
  for (gsize i = 0; i < mapped->build_id_bytes; i++)
    g_string_append_printf(hex, "%02x", mapped->build_id[i]);
  g_autofree char *elsewhere =
      kind == SONDE_MODULE_FILE && !is_gone ? dup_path_in_our_view(self, mapped, hex->str) : NULL;
  SondeMeasuredModule module = {
      .kind = kind, .path = elsewhere ? elsewhere : name, .build_id = hex->str};

  GStatBuf status;
  if (kind == SONDE_MODULE_VDSO) {
    if (!self->vdso_copy)
      self->vdso_copy = save_vdso(self->measurements);
    module.path = self->vdso_copy;
  } else if (kind < SONDE_MODULE_REGION && !hex->len && !is_gone &&
             g_stat(module.path, &status) == 0) {
    module.bytes = status.st_size;
    module.modified_ns = sonde_get_modified_ns(&status);
  }
  return sonde_measurement_writer_add_module(writer, &module);
}
