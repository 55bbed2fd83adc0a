// What the processor was doing when a sample found it at an instruction. A sample mostly lands just
// after the instruction that was slow, so that one counts first.
#pragma once

#include "database/database.h"

typedef struct {
  guint arithmetic_bits; // As disassembler.h has it.
  gboolean divides;
  gboolean is_unoptimised; // Its function keeps all variables on the stack.
} SondeSampledCode;

typedef struct SondeCodeReader SondeCodeReader;

SondeCodeReader *sonde_code_reader_new(const SondeDatabase *database);
void sonde_code_reader_free(SondeCodeReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCodeReader, sonde_code_reader_free)

// All zero where the run does not hold the code.
SondeSampledCode sonde_code_reader_examine(SondeCodeReader *reader,
                                           const SondeContext *instruction);
