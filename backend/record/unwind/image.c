// Signal-safe.
#include "image.h"

#include <elf.h>

static uint64_t round_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static void find_build_id(SondeImage *image, SondeMemory *memory, const Elf64_Phdr *notes) {
  uint64_t alignment = notes->p_align == 8 ? 8 : 4, start = image->bias + notes->p_vaddr;
  struct {
    Elf64_Nhdr head;
    char owner[4];
  } note;
  for (uint64_t at = 0; at + sizeof note <= notes->p_memsz &&
                        sonde_memory_read(memory, start + at, &note, sizeof note);
       at = round_up(at + note.head.n_descsz, alignment)) {
    at = round_up(at + sizeof note.head + note.head.n_namesz, alignment);
    if (note.head.n_type == NT_GNU_BUILD_ID &&
        !memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) &&
        note.head.n_descsz <= sizeof image->build_id &&
        sonde_memory_read(memory, start + at, image->build_id, note.head.n_descsz)) {
      image->build_id_address = start + at;
      image->build_id_bytes = note.head.n_descsz;
    }
  }
}

static void find_extent(SondeImage *image, SondeMemory *, const Elf64_Phdr *segment) {
  if (segment->p_type != PT_LOAD)
    return;
  if (!image->end) {
    image->bias = image->start - (segment->p_vaddr - segment->p_offset);
    image->first_segment_end = image->bias + segment->p_vaddr + segment->p_filesz;
  }
  image->end = image->bias + segment->p_vaddr + segment->p_memsz;
  if (segment->p_flags & PF_X)
    image->code_end = image->end;
}

static void find_parts(SondeImage *image, SondeMemory *memory, const Elf64_Phdr *segment) {
  if (segment->p_type == PT_GNU_EH_FRAME)
    image->unwind_table = image->table_base = image->bias + segment->p_vaddr;
  else if (segment->p_type == PT_NOTE)
    find_build_id(image, memory, segment);
}

static void find_tables_segment(SondeImage *image, SondeMemory *, const Elf64_Phdr *segment) {
  uint64_t start = image->bias + segment->p_vaddr;
  if (segment->p_type == PT_LOAD && image->unwind_table - start < segment->p_memsz) {
    image->tables_start = start;
    image->tables_end = start + segment->p_memsz;
  }
}

bool sonde_image_read(SondeImage *image, SondeMemory *memory, uint64_t header) {
  Elf64_Ehdr elf;
  if (!sonde_memory_read(memory, header, &elf, sizeof elf) ||
      memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_phentsize != sizeof(Elf64_Phdr))
    return false;
  *image = (SondeImage){.start = header};
  // Each pass needs what the one before has found.
  static void (*const passes[])(SondeImage *, SondeMemory *, const Elf64_Phdr *) = {
      find_extent, find_parts, find_tables_segment};
  for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++)
    for (uint64_t i = 0; i < elf.e_phnum; i++) {
      Elf64_Phdr segment;
      if (!sonde_memory_read(memory, header + elf.e_phoff + i * sizeof segment, &segment,
                             sizeof segment))
        return false;
      passes[pass](image, memory, &segment);
    }
  return image->end > header;
}

bool sonde_image_has_its_build_id(const SondeImage *image, SondeMemory *memory) {
  uint8_t now[SONDE_MAX_BUILD_ID_BYTES];
  return !image->build_id_bytes ||
         (sonde_memory_read(memory, image->build_id_address, now, image->build_id_bytes) &&
          !memcmp(now, image->build_id, image->build_id_bytes));
}
