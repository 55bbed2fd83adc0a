#include "disassembler.h"

#include <capstone/capstone.h>
#include <elf.h>

enum { INSTRUCTION_BYTES = 4 };

// A handle serves one thread at a time, and is slow to make.
static gsize spell(const guint8 *bytes, gsize available, guint64 address, GString *text) {
  G_LOCK_DEFINE_STATIC(handle);
  static csh handle;
  cs_insn *instruction;
  g_string_assign(text, "?");
  G_LOCK(handle);
  if ((handle || cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handle) == CS_ERR_OK) &&
      cs_disasm(handle, bytes, available, address, 1, &instruction)) {
    g_string_printf(text, "%s%s%s", instruction->mnemonic, *instruction->op_str ? " " : "",
                    instruction->op_str);
    cs_free(instruction, 1);
  }
  G_UNLOCK(handle);
  return INSTRUCTION_BYTES;
}

const SondeDisassembler sonde_disassembler = {EM_AARCH64, spell};
