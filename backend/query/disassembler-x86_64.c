#include "disassembler.h"

#include <Zydis/Zydis.h>
#include <elf.h>

static gsize spell(const guint8 *bytes, gsize available, guint64 address, GString *text) {
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                            ZYDIS_PADDING_DISABLED);
  char line[256];
  gboolean ok =
      ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &instruction, operands)) &&
      ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                                   instruction.operand_count_visible, line,
                                                   sizeof line, address, NULL));
  g_string_assign(text, ok ? line : "?");
  return ok ? instruction.length : 1;
}

static gboolean is_arithmetic(const char *name) {
  static const char *const verbs[] = {"add",   "sub",   "mul",    "div",   "sqrt",
                                      "fmadd", "fmsub", "fnmadd", "fnmsub"};
  name += *name == 'v';
  for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++)
    if (g_str_has_prefix(name, verbs[i]))
      return strlen(name) >= strlen(verbs[i]) + 2;
  return FALSE;
}

static SondeTraits examine(const guint8 *bytes, gsize available) {
  ZydisDecoder decoder;
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, &instruction, operands)))
    return (SondeTraits){1};
  const char *name = ZydisMnemonicGetString(instruction.mnemonic);
  SondeTraits traits = {instruction.length,
                        .divides = strstr(name, "div") ||
                                   (strstr(name, "sqrt") && !strstr(name, "rsqrt"))};
  // The name ends in "s" for scalar or "p" for packed, and then in the type.
  if (is_arithmetic(name))
    traits.arithmetic_bits = name[strlen(name) - 2] == 'p' ? operands[0].size : 64;
  for (const ZydisDecodedOperand *operand = operands;
       operand < operands + instruction.operand_count_visible; operand++) {
    gboolean is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
    ZydisRegister used = ZydisRegisterGetLargestEnclosing(
        ZYDIS_MACHINE_MODE_LONG_64, is_memory ? operand->mem.base
                                    : operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                        ? operand->reg.value
                                        : ZYDIS_REGISTER_NONE);
    traits.uses_frame |= is_memory && used == ZYDIS_REGISTER_RBP && operand->mem.disp.value < 0;
    traits.uses_saved |= used >= ZYDIS_REGISTER_R12 && used <= ZYDIS_REGISTER_R15;
  }
  return traits;
}

const SondeDisassembler sonde_disassembler = {EM_X86_64, spell, examine};
