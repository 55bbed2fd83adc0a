// The file is never mapped, as a rebuild that truncates it would then end the supervisor.
#include "module-file.h"

#include "../unwind/rule.h"
#include "struct/frame-index.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

struct SondeModuleFile {
  int fd;
  Elf *elf;
  guint64 start, bias;
};

SondeModuleFile *sonde_module_file_open(const char *path, const SondeImage *image) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return NULL;
  elf_version(EV_CURRENT);
  SondeModuleFile *self = g_new(SondeModuleFile, 1);
  *self = (SondeModuleFile){fd, elf_begin(fd, ELF_C_READ, NULL), image->start, image->bias};
  guint8 build_id[SONDE_MAX_BUILD_ID_BYTES];
  if (sonde_module_file_read(self, image->build_id_address, build_id, image->build_id_bytes) !=
          image->build_id_bytes ||
      memcmp(build_id, image->build_id, image->build_id_bytes) != 0)
    g_clear_pointer(&self, sonde_module_file_free);
  return self;
}

void sonde_module_file_free(SondeModuleFile *self) {
  elf_end(self->elf);
  close(self->fd);
  g_free(self);
}

gsize sonde_module_file_read(const SondeModuleFile *self, guint64 address, void *into, gsize room) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(self->elf, i, &segment); i++) {
    guint64 offset = address - self->bias - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || offset >= segment.p_filesz)
      continue;
    gssize bytes = pread(self->fd, into, MIN(room, segment.p_filesz - offset),
                         (off_t)(segment.p_offset + offset));
    return MAX(bytes, 0);
  }
  return 0;
}

GBytes *sonde_module_file_dup_unwind_table(const SondeModuleFile *self) {
  g_autoptr(GArray) index = sonde_frame_index_read(self->elf);
  SondeUnwindTableHeader header = {SONDE_USUAL_TABLE_ENCODINGS, .count = index->len};
  GByteArray *table = g_byte_array_append(g_byte_array_new(), (guint8 *)&header, sizeof header);
  for (guint i = 0; i < index->len; i++) {
    const SondeDescribedCode *code = &g_array_index(index, SondeDescribedCode, i);
    guint32 entry[] = {code->start + self->bias - self->start,
                       code->description + self->bias - self->start};
    g_byte_array_append(table, (guint8 *)entry, sizeof entry);
  }
  // libunwind reads whole words.
  g_byte_array_append(table, (guint8 *)&(guint64){0}, sizeof(guint64));
  return g_byte_array_free_to_bytes(table);
}
