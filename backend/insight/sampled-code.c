#include "sampled-code.h"

#include "database/code-file.h"
#include "query/disassembler.h"

typedef struct {
  const SondeCodePart *stored;
  SondeTraits *traits; // By offset, where an instruction begins. NULL until it is needed.
  gboolean is_unoptimised;
} Part;

struct SondeCodeReader {
  const SondeDatabase *database;
  SondeCodeFile *file;
  GArray *parts; // By module, and then by address.
};

static int compare_places(const char *module, guint64 address, const SondeCodePart *part) {
  int order = g_strcmp0(module, part->module);
  return order ? order : (address > part->address) - (address < part->address);
}

static int compare_parts(gconstpointer a, gconstpointer b) {
  const SondeCodePart *first = ((const Part *)a)->stored;
  return compare_places(first->module, first->address, ((const Part *)b)->stored);
}

static void clear_part(gpointer part) {
  g_free(((Part *)part)->traits);
}

SondeCodeReader *sonde_code_reader_new(const SondeDatabase *database) {
  SondeCodeReader *self = g_new(SondeCodeReader, 1);
  *self =
      (SondeCodeReader){database, sonde_code_file_load(sonde_database_get_files_folder(database)),
                        g_array_new(FALSE, FALSE, sizeof(Part))};
  g_array_set_clear_func(self->parts, clear_part);
  for (guint i = 0; i < self->file->parts->len; i++)
    if (g_array_index(self->file->parts, SondeCodePart, i).elf_machine ==
        sonde_disassembler.elf_machine)
      g_array_append_vals(self->parts, &(Part){&g_array_index(self->file->parts, SondeCodePart, i)},
                          1);
  g_array_sort(self->parts, compare_parts);
  return self;
}

void sonde_code_reader_free(SondeCodeReader *self) {
  g_array_unref(self->parts);
  sonde_code_file_free(self->file);
  g_free(self);
}

static Part *find_part(const SondeCodeReader *self, const char *module, guint64 address) {
  Part *parts = (Part *)self->parts->data;
  guint low = 0, high = self->parts->len;
  while (low < high)
    if (compare_places(module, address, parts[(low + high) / 2].stored) < 0)
      high = (low + high) / 2;
    else
      low = (low + high) / 2 + 1;
  const SondeCodePart *stored = low ? parts[low - 1].stored : NULL;
  return stored && !g_strcmp0(stored->module, module) && address - stored->address < stored->n_bytes
             ? &parts[low - 1]
             : NULL;
}

static void decode(Part *part) {
  enum { LEAST_INSTRUCTIONS = 8 };
  const SondeCodePart *stored = part->stored;
  part->traits = g_new0(SondeTraits, stored->n_bytes);
  guint count = 0, n_on_frame = 0, n_saved = 0;
  for (gsize at = 0; at < stored->n_bytes; at += part->traits[at].length, count++) {
    part->traits[at] = sonde_disassembler.examine(stored->bytes + at, stored->n_bytes - at);
    n_on_frame += part->traits[at].uses_frame;
    n_saved += part->traits[at].uses_saved;
  }
  part->is_unoptimised =
      count >= LEAST_INSTRUCTIONS && n_on_frame >= 0.15 * count && n_saved <= 0.02 * count;
}

SondeSampledCode sonde_code_reader_examine(SondeCodeReader *self, const SondeContext *instruction) {
  Part *part = instruction->kind == SONDE_CONTEXT_INSTRUCTION
                   ? find_part(self, sonde_database_get_module(self->database, instruction->module),
                               instruction->module_offset)
                   : NULL;
  if (!part)
    return (SondeSampledCode){0};
  if (!part->traits)
    decode(part);
  // A sample lands after the instruction that took the time, or after the store of its result. On
  // AMD's processors, the instruction that uses a quotient retires along with the division.
  enum { MOST_SKID = 3, DIVISION_SKID = 2 };
  const SondeTraits *at = &part->traits[instruction->module_offset - part->stored->address];
  SondeSampledCode code = {.is_unoptimised = part->is_unoptimised};
  for (guint back = 0; back <= MOST_SKID; back++) {
    code.arithmetic_bits = code.arithmetic_bits ? code.arithmetic_bits : at->arithmetic_bits;
    code.divides |= back <= DIVISION_SKID && at->divides;
    while (at > part->traits && !(--at)->length)
      ;
  }
  return code;
}
