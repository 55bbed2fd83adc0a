#include "frame-index.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

static Elf_Data *find_section(Elf *elf, GElf_Shdr *header) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(elf, section)) && gelf_getshdr(section, header);)
    if (header->sh_type != SHT_NOBITS &&
        !g_strcmp0(elf_strptr(elf, names, header->sh_name), ".eh_frame"))
      return elf_rawdata(section, NULL);
  return NULL;
}

// Compilers give the encoding of addresses last, and choose the one that 2 GB of code allow.
static gboolean has_usual_encoding(const Dwarf_CIE *common) {
  return strchr(common->augmentation, 'R') && common->augmentation_data_size &&
         common->augmentation_data[common->augmentation_data_size - 1] ==
             (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static int compare_starts(gconstpointer a, gconstpointer b) {
  const SondeDescribedCode *x = a, *y = b;
  return (x->start > y->start) - (x->start < y->start);
}

GArray *sonde_frame_index_read(Elf *elf) {
  GArray *index = g_array_new(FALSE, FALSE, sizeof(SondeDescribedCode));
  GElf_Shdr header;
  Elf_Data *data = find_section(elf, &header);
  const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
  Dwarf_CFI_Entry entry, common;
  for (Dwarf_Off at = 0, next, ignored;
       data && dwarf_next_cfi(identity, data, true, at, &next, &entry) == 0; at = next) {
    gint32 bounds[2]; // The distance to the code, and its length.
    if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (gssize)sizeof bounds ||
        dwarf_next_cfi(identity, data, true, entry.fde.CIE_pointer, &ignored, &common) != 0 ||
        !dwarf_cfi_cie_p(&common) || !has_usual_encoding(&common.cie))
      continue;
    memcpy(bounds, entry.fde.start, sizeof bounds);
    guint64 start = header.sh_addr + (entry.fde.start - (const guint8 *)data->d_buf) + bounds[0];
    if (bounds[1] > 0)
      g_array_append_vals(index,
                          &(SondeDescribedCode){start, start + bounds[1], header.sh_addr + at}, 1);
  }
  g_array_sort(index, compare_starts);
  return index;
}
