#include "debug-info.h"

#include <dwarf.h>

typedef struct {
  Dwarf_Die die;     // With the line table: a skeleton where the unit is split.
  Dwarf_Die content; // With the functions.
  GArray *functions; // SondeDebugRange, sorted.
  gboolean is_searched_deeply;
} Unit;

struct SondeDebugReader {
  Dwarf *dwarf, *own_dwarf, *own_alternate;
  const GArray *unit_ranges;
  GHashTable *units; // By the offset of their DIE.
  GHashTable *paths; // From libdw's name of a file to the whole path.
  GStringChunk *strings;
};

// A linker leaves the ranges of code that it dropped at or near address 0.
void sonde_debug_append_ranges(Dwarf_Die *die, GArray *ranges) {
  Dwarf_Addr base;
  SondeDebugRange part = {.die = dwarf_dieoffset(die)};
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(die, next, &base, &part.range.start, &part.range.end)) > 0;)
    if (part.range.start > 1 && part.range.start < part.range.end)
      g_array_append_vals(ranges, &part, 1);
}

// clang writes no .debug_aranges, so the units themselves are asked.
GArray *sonde_debug_index_units(const SondeBinary *binary, gboolean *is_split) {
  GArray *ranges = g_array_new(FALSE, FALSE, sizeof(SondeDebugRange));
  Dwarf_Die die;
  guint8 type;
  *is_split = FALSE;
  for (Dwarf_CU *unit = NULL; binary->dwarf && dwarf_get_units(binary->dwarf, unit, &unit, NULL,
                                                               &type, &die, NULL) == 0;) {
    *is_split |= type == DW_UT_skeleton;
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      sonde_debug_append_ranges(&die, ranges);
  }
  sonde_ranges_sort(ranges);
  return ranges;
}

static void free_unit(gpointer unit) {
  g_clear_pointer(&((Unit *)unit)->functions, g_array_unref);
  g_free(unit);
}

SondeDebugReader *sonde_debug_reader_new(const SondeBinary *binary, const GArray *units,
                                         gboolean is_alone, GStringChunk *strings) {
  SondeDebugReader *self = g_new0(SondeDebugReader, 1);
  self->dwarf = binary->dwarf;
  if (binary->dwarf && !is_alone) {
    // The sections are in memory and unpacked by now, and from here on are only read.
    G_LOCK_DEFINE_STATIC(opening);
    G_LOCK(opening);
    Dwarf *alternate = dwarf_getalt(binary->dwarf);
    self->dwarf = self->own_dwarf =
        dwarf_begin_elf(dwarf_getelf(binary->dwarf), DWARF_C_READ, NULL);
    if (self->dwarf && alternate) {
      self->own_alternate = dwarf_begin_elf(dwarf_getelf(alternate), DWARF_C_READ, NULL);
      dwarf_setalt(self->dwarf, self->own_alternate);
    }
    G_UNLOCK(opening);
  }
  self->unit_ranges = units;
  self->units = g_hash_table_new_full(NULL, NULL, NULL, free_unit);
  self->paths = g_hash_table_new(NULL, NULL);
  self->strings = strings;
  return self;
}

void sonde_debug_reader_free(SondeDebugReader *self) {
  g_hash_table_unref(self->units);
  g_hash_table_unref(self->paths);
  dwarf_end(self->own_dwarf);
  dwarf_end(self->own_alternate);
  g_free(self);
}

const char *sonde_debug_get_string(Dwarf_Die *die, guint name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Unit *find_unit(SondeDebugReader *self, guint64 address) {
  gint index = self->dwarf ? sonde_ranges_find(self->unit_ranges, address) : -1;
  if (index < 0)
    return NULL;
  Dwarf_Off offset = g_array_index(self->unit_ranges, SondeDebugRange, index).die;
  Unit *unit = g_hash_table_lookup(self->units, GSIZE_TO_POINTER(offset));
  if (!unit) {
    Unit found = {0};
    if (!dwarf_offdie(self->dwarf, offset, &found.die))
      return NULL;
    dwarf_cu_info(found.die.cu, NULL, NULL, NULL, &found.content, NULL, NULL, NULL);
    if (!found.content.addr)
      found.content = found.die;
    unit = g_memdup2(&found, sizeof found);
    g_hash_table_insert(self->units, GSIZE_TO_POINTER(offset), unit);
  }
  return unit;
}

// Most functions are at the top of a unit or in a namespace. Only a deep search finds lambdas,
// OpenMP regions and contained procedures.
static void index_functions(Unit *unit, gboolean deeply) {
  g_clear_pointer(&unit->functions, g_array_unref);
  unit->functions = g_array_new(FALSE, FALSE, sizeof(SondeDebugRange));
  unit->is_searched_deeply = deeply;
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  g_array_append_val(pending, unit->content);
  for (guint next = 0; next < pending->len; next++) {
    Dwarf_Die die;
    for (int end = dwarf_child(&g_array_index(pending, Dwarf_Die, next), &die); !end;
         end = dwarf_siblingof(&die, &die)) {
      int tag = dwarf_tag(&die);
      if (tag == DW_TAG_subprogram)
        sonde_debug_append_ranges(&die, unit->functions);
      if ((tag == DW_TAG_namespace || tag == DW_TAG_module || deeply) &&
          dwarf_haschildren(&die) > 0)
        g_array_append_val(pending, die);
    }
  }
  sonde_ranges_sort(unit->functions);
}

gboolean sonde_debug_reader_find_function(SondeDebugReader *self, guint64 address,
                                          Dwarf_Die *function) {
  Unit *unit = find_unit(self, address);
  if (!unit)
    return FALSE;
  if (!unit->functions)
    index_functions(unit, FALSE);
  if (sonde_ranges_find(unit->functions, address) < 0 && !unit->is_searched_deeply)
    index_functions(unit, TRUE);
  gint index = sonde_ranges_find(unit->functions, address);
  return index >= 0 &&
         dwarf_offdie(dwarf_cu_getdwarf(unit->content.cu),
                      g_array_index(unit->functions, SondeDebugRange, index).die, function);
}

static const char *get_path(SondeDebugReader *self, const char *name, Dwarf_Die *unit) {
  const char *path = name ? g_hash_table_lookup(self->paths, name) : NULL;
  if (path || !name)
    return path;
  // libdw has put the folder before some names already. That shows only where it is relative.
  const char *folder = sonde_debug_get_string(unit, DW_AT_comp_dir);
  g_autofree char *joined = g_path_is_absolute(name) || !folder || g_str_has_prefix(name, folder)
                                ? g_strdup(name)
                                : g_build_filename(folder, name, NULL);
  g_autofree char *tidy = g_canonicalize_filename(joined, "/");
  path = g_string_chunk_insert_const(self->strings, tidy + !g_path_is_absolute(joined));
  g_hash_table_insert(self->paths, (gpointer)name, (gpointer)path);
  return path;
}

static SondeSourceLine get_source(SondeDebugReader *self, Unit *unit, Dwarf_Line *row) {
  int line;
  if (!row || dwarf_lineno(row, &line) != 0)
    return (SondeSourceLine){0};
  return (SondeSourceLine){get_path(self, dwarf_linesrc(row, NULL, NULL), &unit->die), line};
}

SondeSourceLine sonde_debug_reader_find_line(SondeDebugReader *self, guint64 address) {
  Unit *unit = find_unit(self, address);
  return get_source(self, unit, unit ? dwarf_getsrc_die(&unit->die, address) : NULL);
}

static Dwarf_Addr get_row_address(Dwarf_Lines *rows, size_t index) {
  Dwarf_Addr address = G_MAXUINT64;
  dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
  return address;
}

// libdw sorts the rows by address. Of those at one address, the last holds.
GArray *sonde_debug_reader_list_lines(SondeDebugReader *self, SondeRange range) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(SondeListedLine));
  Unit *unit = find_unit(self, range.start);
  Dwarf_Lines *rows;
  size_t count, first = 0;
  if (!unit || dwarf_getsrclines(&unit->die, &rows, &count) != 0)
    return lines;
  for (size_t step = count; step; step /= 2)
    while (get_row_address(rows, first + step) <= range.start)
      first += step;
  SondeListedLine last = {0};
  for (size_t i = first; get_row_address(rows, i) < range.end; i++) {
    if (get_row_address(rows, i) == get_row_address(rows, i + 1))
      continue;
    SondeListedLine next = {get_row_address(rows, i),
                            get_source(self, unit, dwarf_onesrcline(rows, i))};
    if (next.source.file != last.source.file || next.source.line != last.source.line)
      g_array_append_val(lines, next);
    last = next;
  }
  return lines;
}

// dwarf_decl_file takes file 0 for none, which in DWARF 5 it is not.
SondeSourceLine sonde_debug_reader_get_position(SondeDebugReader *self, Dwarf_Die *die,
                                                guint file_attribute, guint line_attribute) {
  Dwarf_Attribute attribute;
  Dwarf_Word index, line;
  Dwarf_Die unit;
  Dwarf_Half version;
  Dwarf_Files *files;
  if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line) != 0 ||
      dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &index) != 0 ||
      !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
      (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
    return (SondeSourceLine){0};
  const char *path = get_path(self, dwarf_filesrc(files, index, NULL, NULL), &unit);
  return (SondeSourceLine){path, path ? line : 0};
}

void sonde_debug_reader_list_compilers(SondeDebugReader *self, GHashTable *compilers) {
  GHashTableIter units;
  g_hash_table_iter_init(&units, self->units);
  for (gpointer unit; g_hash_table_iter_next(&units, NULL, &unit);) {
    const char *compiler = sonde_debug_get_string(&((Unit *)unit)->content, DW_AT_producer);
    if (compiler)
      g_hash_table_add(compilers, g_string_chunk_insert_const(self->strings, compiler));
  }
}
