// Spells machine instructions. Each processor has one file, of which a build has its own.
#pragma once

#include <glib.h>

typedef struct {
  guint elf_machine;
  // Returns the length of the instruction at `bytes`, or of what to skip if that is none.
  gsize (*spell)(const guint8 *bytes, gsize available, guint64 address, GString *text);
} SondeDisassembler;

extern const SondeDisassembler sonde_disassembler;
