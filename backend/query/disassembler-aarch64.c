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

static SondeTraits examine(const guint8 *bytes, gsize available) {
  g_autoptr(GString) text = g_string_new(NULL);
  spell(bytes, available, 0, text);
  gboolean is_arithmetic =
      g_regex_match_simple("^f(add|sub|mul|div|sqrt|n?m(add|sub)|ml[as]) ", text->str, 0, 0);
  return (SondeTraits){INSTRUCTION_BYTES,
                       !is_arithmetic            ? 0
                       : strstr(text->str, " v") ? 128
                                                 : 64,
                       g_regex_match_simple("^([fsu]div|fsqrt) ", text->str, 0, 0),
                       g_regex_match_simple("^(ldu?r|stu?r).*\\[(sp|x29)", text->str, 0, 0),
                       g_regex_match_simple("\\b[xw]2[1-8]\\b", text->str, 0, 0)};
}

const SondeDisassembler sonde_disassembler = {EM_AARCH64, spell, examine};
