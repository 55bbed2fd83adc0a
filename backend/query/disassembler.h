// Spells machine instructions. Each processor has one file, of which a build has its own.
#pragma once

#include <glib.h>

// What an instruction says about how its code was compiled.
typedef struct {
  guint8 length;
  guint16 arithmetic_bits; // Of the floating-point vector that it computes, 64 for a scalar, or 0.
  guint8 divides : 1;      // Or takes a square root.
  guint8 uses_frame : 1;   // It loads or stores a variable on the stack.
  guint8 uses_saved : 1;   // A register that only an optimiser keeps values in.
} SondeTraits;

typedef struct {
  guint elf_machine;
  // Returns the length of the instruction at `bytes`, or of what to skip if that is none.
  gsize (*spell)(const guint8 *bytes, gsize available, guint64 address, GString *text);
  SondeTraits (*examine)(const guint8 *bytes, gsize available);
} SondeDisassembler;

extern const SondeDisassembler sonde_disassembler;
