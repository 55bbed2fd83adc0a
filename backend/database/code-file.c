#include "code-file.h"

#include "output-file.h"

#define FILE_NAME "sonde/code"
#define PART_TYPE "(sttqaya(tuu))"
#define FILE_TYPE "(asa" PART_TYPE ")"

struct SondeCodeWriter {
  GHashTable *indexes;
  GVariantBuilder *paths, *parts;
};

SondeCodeWriter *sonde_code_writer_new(void) {
  SondeCodeWriter *self = g_new(SondeCodeWriter, 1);
  *self = (SondeCodeWriter){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_variant_builder_new(G_VARIANT_TYPE_STRING_ARRAY),
                            g_variant_builder_new(G_VARIANT_TYPE("a" PART_TYPE))};
  return self;
}

void sonde_code_writer_free(SondeCodeWriter *self) {
  g_hash_table_unref(self->indexes);
  g_variant_builder_unref(self->paths);
  g_variant_builder_unref(self->parts);
  g_free(self);
}

static GVariant *new_text(const char *bytes) {
  return g_variant_new_take_string(g_utf8_make_valid(bytes, -1));
}

guint32 sonde_code_writer_add_path(SondeCodeWriter *self, const char *path) {
  gpointer index;
  if (!g_hash_table_lookup_extended(self->indexes, path, NULL, &index)) {
    index = GUINT_TO_POINTER(g_hash_table_size(self->indexes));
    g_hash_table_insert(self->indexes, g_strdup(path), index);
    g_variant_builder_add_value(self->paths, new_text(path));
  }
  return GPOINTER_TO_UINT(index);
}

void sonde_code_writer_add_part(SondeCodeWriter *self, const SondeCodePart *part) {
  g_variant_builder_add(
      self->parts, "(@sttq@ay@a(tuu))", new_text(part->module), part->entry, part->address,
      part->elf_machine,
      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, part->bytes, part->n_bytes, 1),
      g_variant_new_fixed_array(G_VARIANT_TYPE("(tuu)"), part->lines, part->n_lines,
                                sizeof *part->lines));
}

gboolean sonde_code_writer_save(SondeCodeWriter *self, const char *folder, GError **error) {
  g_autoptr(GVariant) whole =
      g_variant_ref_sink(g_variant_new(FILE_TYPE, self->paths, self->parts));
  g_auto(SondeOutputFile) file = {0};
  if (!sonde_output_file_open(&file, folder, FILE_NAME, error))
    return FALSE;
  sonde_output_file_write(&file, g_variant_get_data(whole), g_variant_get_size(whole));
  return sonde_output_file_close(&file, error);
}

// GVariant reads damaged data as empty values, and its children point into the mapped file.
SondeCodeFile *sonde_code_file_load(const char *folder) {
  g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
  g_autoptr(GMappedFile) map = g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) bytes = map ? g_mapped_file_get_bytes(map) : g_bytes_new(NULL, 0);
  SondeCodeFile *self = g_new(SondeCodeFile, 1);
  *self = (SondeCodeFile){
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(FILE_TYPE), bytes, FALSE)),
      g_array_new(FALSE, FALSE, sizeof(SondeCodePart)), g_ptr_array_new()};
  g_autoptr(GVariantIter) paths = NULL, parts = NULL;
  g_variant_get(self->stored, FILE_TYPE, &paths, &parts);
  for (const char *source; g_variant_iter_next(paths, "&s", &source);)
    g_ptr_array_add(self->paths, (gpointer)source);
  SondeCodePart part;
  for (GVariant *code, *lines;
       g_variant_iter_loop(parts, "(&sttq@ay@a(tuu))", &part.module, &part.entry, &part.address,
                           &part.elf_machine, &code, &lines);) {
    part.bytes = g_variant_get_fixed_array(code, &part.n_bytes, 1);
    part.lines = g_variant_get_fixed_array(lines, &part.n_lines, sizeof *part.lines);
    g_array_append_val(self->parts, part);
  }
  return self;
}

void sonde_code_file_free(SondeCodeFile *self) {
  g_variant_unref(self->stored);
  g_array_unref(self->parts);
  g_ptr_array_unref(self->paths);
  g_free(self);
}
