#include "symbols.h"

#include "frame-index.h"
#include "names.h"

#include <gelf.h>

typedef struct {
  SondeRange range;
  guint64 stub_bytes;
} StubTable;

// A library's public name for a function has fewer underscores than its own names for it.
static guint32 rank_symbol(const GElf_Sym *symbol, const char *name) {
  guint32 underscores = sonde_name_is_mangled(name) ? 0 : MIN(strspn(name, "_"), 3);
  return (guint32)(symbol->st_size > 0) << 20 | (3 - underscores) << 18 |
         (guint32)(GELF_ST_BIND(symbol->st_info) != STB_LOCAL) << 17 |
         (guint32)(0xffff - MIN(strcspn(name, "@"), 0xffff));
}

static void read_table(SondeBinary *self, Dwfl_Module *module) {
  guint32 unit = 0;
  for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
    GElf_Sym stored;
    GElf_Addr address;
    const char *name = dwfl_module_getsym_info(module, i, &stored, &address, NULL, NULL, NULL);
    int type = name ? GELF_ST_TYPE(stored.st_info) : STT_NOTYPE;
    unit += type == STT_FILE;
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || stored.st_shndx == SHN_UNDEF || !*name)
      continue;
    SondeSymbol symbol = {{stored.st_value, stored.st_value + MAX(stored.st_size, 1)},
                          name,
                          GELF_ST_BIND(stored.st_info) == STB_LOCAL ? unit : 0,
                          rank_symbol(&stored, name)};
    g_array_append_val(self->symbols, symbol);
  }
  sonde_ranges_sort(self->symbols);
}

// A cold part belongs to the function of its name in the same object file, or else to any.
static GArray *pair_cold_parts(const GArray *table) {
  const SondeSymbol *symbols = (const SondeSymbol *)table->data;
  g_autoptr(GHashTable) cold_by_name =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < table->len; i++) {
    gsize length = sonde_name_measure_hot_part(symbols[i].name);
    g_autofree char *name = length ? g_strndup(symbols[i].name, length) : NULL;
    GPtrArray *parts = name ? g_hash_table_lookup(cold_by_name, name) : NULL;
    if (name && !parts)
      g_hash_table_insert(cold_by_name, g_steal_pointer(&name), parts = g_ptr_array_new());
    if (parts)
      g_ptr_array_add(parts, (gpointer)&symbols[i]);
  }
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(SondeRange));
  for (int same_unit = FALSE; same_unit <= TRUE && g_hash_table_size(cold_by_name); same_unit++)
    for (const SondeSymbol *hot = symbols; hot < symbols + table->len; hot++) {
      const GPtrArray *parts = g_hash_table_lookup(cold_by_name, hot->name);
      for (guint i = 0; parts && i < parts->len; i++) {
        const SondeSymbol *cold = parts->pdata[i];
        if (same_unit ? cold->unit == hot->unit : !hot->unit || parts->len == 1)
          g_array_append_vals(pairs, &(SondeRange){hot->range.start, cold->range.start}, 1);
      }
    }
  return pairs;
}

static void keep_best_names(GArray *table) {
  SondeSymbol *symbols = (SondeSymbol *)table->data;
  guint kept = 0;
  for (guint i = 0; i < table->len; i++) {
    SondeSymbol *last = kept ? &symbols[kept - 1] : NULL;
    if (last && last->range.start == symbols[i].range.start)
      *last = symbols[i].rank > last->rank ? symbols[i] : *last;
    else if (!last || symbols[i].range.end > last->range.end) // Not a label inside a function.
      symbols[kept++] = symbols[i];
  }
  g_array_set_size(table, kept);
}

static void read_imports(SondeBinary *self, Elf_Scn *section, const GElf_Shdr *header) {
  Elf_Scn *table = elf_getscn(self->elf, header->sh_link);
  Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
  GElf_Shdr table_header;
  GElf_Rela relocation;
  GElf_Sym symbol;
  if (!relocations || !symbols || !gelf_getshdr(table, &table_header))
    return;
  for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
    guint type = GELF_R_TYPE(relocation.r_info);
    const SondeSymbol *resolver = type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE
                                      ? sonde_symbols_find(self, relocation.r_addend)
                                      : NULL;
    const char *name = resolver ? resolver->name : NULL;
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT) &&
        gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
      name = elf_strptr(self->elf, table_header.sh_link, symbol.st_name);
    if (name)
      g_hash_table_insert(self->imports, GSIZE_TO_POINTER(relocation.r_offset), (gpointer)name);
  }
}

static void read_sections(SondeBinary *self) {
  enum { USUAL_STUB_BYTES = 16 };
  size_t names = 0;
  elf_getshdrstrndx(self->elf, &names);
  GElf_Shdr header;
  for (Elf_Scn *section = NULL;
       (section = elf_nextscn(self->elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(self->elf, names, header.sh_name);
    StubTable table = {{header.sh_addr, header.sh_addr + header.sh_size},
                       header.sh_entsize ? header.sh_entsize : USUAL_STUB_BYTES};
    if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
      read_imports(self, section, &header);
    else if (name && g_str_has_prefix(name, ".plt"))
      g_array_append_val(self->stub_tables, table);
  }
  sonde_ranges_sort(self->stub_tables);
}

void sonde_symbols_read(SondeBinary *self, Dwfl_Module *module) {
  self->symbols = g_array_new(FALSE, FALSE, sizeof(SondeSymbol));
  self->partner = g_hash_table_new(NULL, NULL);
  self->stub_tables = g_array_new(FALSE, FALSE, sizeof(StubTable));
  self->imports = g_hash_table_new(NULL, NULL);
  read_table(self, module);
  g_autoptr(GArray) pairs = pair_cold_parts(self->symbols);
  keep_best_names(self->symbols);
  for (guint i = 0; i < pairs->len; i++) {
    gpointer hot = (gpointer)sonde_symbols_find(self, g_array_index(pairs, SondeRange, i).start);
    gpointer cold = (gpointer)sonde_symbols_find(self, g_array_index(pairs, SondeRange, i).end);
    g_hash_table_insert(self->partner, hot, cold);
    g_hash_table_insert(self->partner, cold, hot);
  }
  read_sections(self);
}

const SondeSymbol *sonde_symbols_find(const SondeBinary *self, guint64 address) {
  gint index = sonde_ranges_find(self->symbols, address);
  return index < 0 ? NULL : &g_array_index(self->symbols, SondeSymbol, index);
}

// .eh_frame_hdr lists each function's start and its frame description, whose third and fourth
// words are that start again and the length. Anything but this usual encoding is passed over.
static gboolean search_unwind_table(const SondeBinary *self, guint64 address, SondeRange *range) {
  enum { USUAL_ENCODINGS = 0x3b031b01, COUNT_AT = 8, ENTRIES_AT = 12, ENTRY_BYTES = 8 };
  guint64 table = self->unwind_table;
  gint64 encodings, low = 0, high, start, description, start_again, length;
  if (!sonde_code_read(self->segments, table, 4, FALSE, &encodings) ||
      encodings != USUAL_ENCODINGS ||
      !sonde_code_read(self->segments, table + COUNT_AT, 4, FALSE, &high))
    return FALSE;
  while (high - low > 1) {
    gint64 middle = (low + high) / 2;
    if (!sonde_code_read(self->segments, table + ENTRIES_AT + middle * ENTRY_BYTES, 4, TRUE,
                         &start))
      return FALSE;
    *(table + start <= address ? &low : &high) = middle;
  }
  guint64 entry = table + ENTRIES_AT + low * ENTRY_BYTES;
  if (!sonde_code_read(self->segments, entry, 4, TRUE, &start) ||
      !sonde_code_read(self->segments, entry + 4, 4, TRUE, &description) ||
      !sonde_code_read(self->segments, table + description + 8, 4, TRUE, &start_again) ||
      !sonde_code_read(self->segments, table + description + 12, 4, FALSE, &length))
    return FALSE;
  *range = (SondeRange){table + start, table + start + length};
  return description + 8 + start_again == start && address >= range->start && address < range->end;
}

static gboolean find_unwind_range(const SondeBinary *self, guint64 address, SondeRange *range) {
  if (self->unwind_table)
    return search_unwind_table(self, address, range);
  gint index = sonde_ranges_find(self->frame_index, address);
  if (index >= 0) {
    const SondeDescribedCode *code = &g_array_index(self->frame_index, SondeDescribedCode, index);
    *range = (SondeRange){code->start, code->end};
  }
  return index >= 0;
}

static const char *find_stub(const SondeBinary *self, guint64 address, SondeRange *range) {
  gint index = self->decoder ? sonde_ranges_find(self->stub_tables, address) : -1;
  if (index < 0)
    return NULL;
  const StubTable *table = &g_array_index(self->stub_tables, StubTable, index);
  range->start = address - (address - table->range.start) % table->stub_bytes;
  range->end = range->start + table->stub_bytes;
  guint64 slot = self->decoder->find_stub_slot(self->segments, range->start);
  return g_hash_table_lookup(self->imports, GSIZE_TO_POINTER(slot));
}

char *sonde_symbols_find_function(const SondeBinary *self, guint64 address, GArray *ranges) {
  SondeRange range;
  const char *import = find_stub(self, address, &range);
  if (import) {
    g_autofree char *name = sonde_name_from_symbol(import);
    g_array_append_val(ranges, range);
    return g_strconcat(name, "@plt", NULL);
  }
  const SondeSymbol *symbol = sonde_symbols_find(self, address);
  if (!symbol || symbol->range.end - symbol->range.start == 1) {
    // A symbol without a size names the function that the unwind tables begin at its address.
    if (!find_unwind_range(self, address, &range))
      range = (SondeRange){address, address + 1};
    g_array_append_val(ranges, range);
    symbol = sonde_symbols_find(self, range.start);
    return symbol && symbol->range.start == range.start && symbol->range.end == range.start + 1
               ? sonde_name_from_symbol(symbol->name)
               : NULL;
  }
  const SondeSymbol *partner = g_hash_table_lookup(self->partner, symbol);
  const SondeSymbol *hot = partner && sonde_name_measure_hot_part(symbol->name) ? partner : symbol;
  g_array_append_val(ranges, hot->range);
  if (partner)
    g_array_append_vals(ranges, hot == symbol ? &partner->range : &symbol->range, 1);
  return sonde_name_from_symbol(hot->name);
}

static gboolean has_way_out(const SondeBinary *self, SondeRange range) {
  g_autoptr(GArray) body = g_array_new(FALSE, FALSE, sizeof(SondeInstruction));
  self->decoder->decode(self->segments, range, body);
  for (guint i = 0; i < body->len; i++) {
    const SondeInstruction *instruction = &g_array_index(body, SondeInstruction, i);
    if (instruction->flow >= SONDE_FLOW_BRANCH && instruction->flow <= SONDE_FLOW_RETURN &&
        (instruction->target < range.start || instruction->target >= range.end))
      return TRUE;
  }
  return body->len == 0;
}

gboolean sonde_symbols_never_returns(const SondeBinary *self, const SondeInstruction *call) {
  // Functions that report an error and give up are small.
  enum { MAX_EXAMINED_BYTES = 1024 };
  SondeRange range;
  const char *import = call->through_slot
                           ? g_hash_table_lookup(self->imports, GSIZE_TO_POINTER(call->target))
                           : find_stub(self, call->target, &range);
  if (import || call->through_slot)
    return import && sonde_name_never_returns(import);
  const SondeSymbol *symbol = sonde_symbols_find(self, call->target);
  if (symbol && sonde_name_never_returns(symbol->name))
    return TRUE;
  return find_unwind_range(self, call->target, &range) && range.start == call->target &&
         range.end - range.start <= MAX_EXAMINED_BYTES && !has_way_out(self, range);
}
