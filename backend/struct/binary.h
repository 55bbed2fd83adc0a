// An ELF file with its separate debug file, if any: its bytes, its symbols and the bounds of its
// functions. Once open, any number of threads may use it.
#pragma once

#include "code.h"
#include "structure.h"

#include <elfutils/libdwfl.h>

typedef struct {
  SondeRange range;
  const char *name;
  guint32 unit; // Which object file a local symbol came from. 0 for a global one.
  guint32 rank; // Among the symbols at one address, the highest is the best name.
} SondeSymbol;

typedef struct {
  Dwfl *session;
  Elf *elf;
  Dwarf *dwarf;                // Or NULL. For one thread at a time.
  const SondeDecoder *decoder; // NULL for another processor's code.
  GArray *segments;            // SondeSegment
  guint64 unwind_table;        // The address of .eh_frame_hdr, or 0.
  GArray *frame_index;         // Without that: SondeDescribedCode.
  GArray *symbols;             // SondeSymbol, sorted, one for each address.
  GHashTable *partner;         // From a function's SondeSymbol to that of its cold part, and back.
  GArray *stub_tables;         // Of the PLT sections.
  GHashTable *imports;         // From a slot's address to the name of what it points to.
} SondeBinary;

// NULL, with the reason in `state`, unless the file is the one that ran.
SondeBinary *sonde_binary_open(const SondeBinaryIdentity *identity, SondeBinaryState *state);
void sonde_binary_free(SondeBinary *binary);
