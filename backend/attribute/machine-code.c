#include "machine-code.h"

#include "database/code-file.h"

static void add_listing(SondeCodeWriter *writer, const char *module,
                        const SondeCodeListing *listing) {
  g_autofree SondeCodeLine *lines = g_new0(SondeCodeLine, listing->lines->len + 1);
  const SondeListedLine *listed = (const SondeListedLine *)listing->lines->data;
  for (guint i = 0; i < listing->lines->len; i++) {
    const char *path = listed[i].source.file;
    gboolean is_same_file = i > 0 && path == listed[i - 1].source.file;
    lines[i] = (SondeCodeLine){listed[i].address,
                               is_same_file ? lines[i - 1].file
                                            : sonde_code_writer_add_path(writer, path ? path : ""),
                               listed[i].source.line};
  }
  SondeCodePart part = {.module = module,
                        .entry = listing->entry,
                        .address = listing->address,
                        .elf_machine = listing->elf_machine,
                        .lines = lines,
                        .n_lines = listing->lines->len};
  part.bytes = g_bytes_get_data(listing->bytes, &part.n_bytes);
  sonde_code_writer_add_part(writer, &part);
}

gboolean sonde_save_machine_code(const SondeSurvey *survey, const char *folder, GError **error) {
  g_autoptr(SondeCodeWriter) writer = sonde_code_writer_new();
  for (guint id = 1; id < survey->modules->len; id++) {
    const SondeRunModule *module = survey->modules->pdata[id];
    g_autoptr(GPtrArray) listings =
        module->structure ? sonde_structure_dup_listings(module->structure) : NULL;
    for (guint i = 0; listings && i < listings->len; i++)
      add_listing(writer, module->name, listings->pdata[i]);
  }
  return sonde_code_writer_save(writer, folder, error);
}
