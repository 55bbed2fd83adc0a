// Signal-safe. See arch.h.
#pragma once

#include "rule.h"

#include <elf.h>
#include <ucontext.h>

enum { SONDE_REGISTER_FP = 6, SONDE_REGISTER_SP = 7, SONDE_REGISTER_PC = 16 };
enum { SONDE_N_REGISTERS = 16, SONDE_ELF_MACHINE = EM_X86_64, SONDE_PUSHED_BY_CALL = 8 };
#define SONDE_PRESERVED_REGISTERS                                                                  \
  { 3, 6, 12, 13, 14, 15 }

// A function that has not touched the stack, and one that keeps a frame pointer.
static const SondeRule sonde_arch_guesses[2] = {
    {.kind = SONDE_RULE_CALL,
     .cfa_base = SONDE_REGISTER_SP,
     .cfa_offset = 8,
     .return_address = {-8, SONDE_BASE_CFA}},
    {.kind = SONDE_RULE_CALL,
     .cfa_base = SONDE_REGISTER_FP,
     .cfa_offset = 16,
     .return_address = {-8, SONDE_BASE_CFA},
     .n_saved = 1,
     .saved = {{-16, SONDE_BASE_CFA, false, SONDE_REGISTER_FP}}},
};

static inline uint64_t sonde_arch_read_context(const ucontext_t *context, uint64_t *registers) {
  static const uint8_t by_dwarf_number[SONDE_N_REGISTERS] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  for (int i = 0; i < SONDE_N_REGISTERS; i++)
    registers[i] = context->uc_mcontext.gregs[by_dwarf_number[i]];
  return context->uc_mcontext.gregs[REG_RIP];
}

// If these may be the registers with which the kernel enters a handler: the context that it has
// saved, and the signal's number. Otherwise NULL.
static inline const ucontext_t *sonde_arch_guess_signal_entry(const ucontext_t *context,
                                                              uint64_t *number) {
  const greg_t *registers = context->uc_mcontext.gregs;
  *number = registers[REG_RDI];
  return registers[REG_RDX] == registers[REG_RSP] + 8 ? (const ucontext_t *)registers[REG_RDX]
                                                      : NULL;
}

// All but the flags and the segments, in the order of asm/perf_regs.h.
#define SONDE_PERF_REGISTERS 0xff01ff
static inline uint64_t sonde_arch_read_perf_registers(const uint64_t *sampled,
                                                      uint64_t *registers) {
  enum { AX, BX, CX, DX, SI, DI, BP, SP, IP, R8 };
  static const uint8_t by_dwarf_number[] = {AX, DX, CX, BX, SI, DI, BP, SP};
  for (size_t i = 0; i < SONDE_N_REGISTERS; i++)
    registers[i] = sampled[i < sizeof by_dwarf_number ? by_dwarf_number[i] : R8 + i - 8];
  return sampled[IP];
}

static inline uint64_t sonde_arch_strip(uint64_t return_address) {
  return return_address;
}

static inline uint64_t sonde_arch_follow_stub(SondeMemory *memory, uint64_t address) {
  static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
  uint8_t code[11];
  if (!sonde_memory_read(memory, address, code, sizeof code))
    return 0;
  size_t at = memcmp(code, endbr64, sizeof endbr64) ? 0 : sizeof endbr64;
  at += code[at] == 0xf2; // bnd
  int32_t distance;
  memcpy(&distance, code + at + 2, sizeof distance);
  uint64_t target = 0;
  if (code[at] == 0xff && (code[at + 1] == 0x25 || code[at + 1] == 0x15)) // jmp or call *slot(%rip)
    sonde_memory_read(memory, address + at + 6 + distance, &target, sizeof target);
  return target;
}

static inline bool sonde_arch_follows_call(SondeMemory *memory, uint64_t address,
                                           uint64_t *target) {
  uint8_t code[8], *end = code + sizeof code;
  *target = 0;
  if (!sonde_memory_read(memory, address - sizeof code, code, sizeof code))
    return false;
  if (end[-5] == 0xe8) {
    int32_t distance;
    memcpy(&distance, end - 4, sizeof distance);
    *target = address + distance;
    return true;
  }
  for (int length = 2; length <= 7; length++) { // ff /2, whose ModRM byte gives its length
    int modrm = end[1 - length], mode = modrm >> 6, rm = modrm & 7;
    bool sib = mode != 3 && rm == 4 && length > 2;
    bool wide = mode == 2 || (mode == 0 && (sib ? end[2 - length] & 7 : rm) == 5);
    if (end[-length] == 0xff && (modrm & 0x38) == 0x10 &&
        length == 2 + sib + (wide ? 4 : mode == 1)) {
      *target = modrm == 0x15 ? sonde_arch_follow_stub(memory, address - length) : 0;
      return true;
    }
  }
  return false;
}

// This matches bytes, not instructions, so the caller must check where the answer leads.
static inline bool sonde_arch_measure_frame(SondeMemory *memory, const SondeRule *rule,
                                            uint64_t function, uint64_t pc, uint64_t *bytes) {
  enum { PROLOGUE_BYTES = 192, SUB_FROM_RSP = 0xec, ADD_TO_RSP = 0xc4, AND_RSP = 0xe4 };
  int32_t locals = 0;
  for (uint64_t at = function; at < pc; at++) {
    uint8_t code[7];
    if (!sonde_memory_read(memory, at, code, sizeof code))
      return false;
    bool has_number = code[0] == 0x48 && (code[1] == 0x81 || code[1] == 0x83);
    bool subtracts_register =
        (code[0] & 0xfb) == 0x48 && code[1] == 0x29 && (code[2] & 0xc7) == 0xc4;
    if (subtracts_register || (has_number && code[2] == AND_RSP))
      return false;
    int32_t number = (int32_t)(code[3] ^ 0x80) - 0x80;
    if (code[1] == 0x81)
      memcpy(&number, code + 3, sizeof number);
    if (has_number && !locals && at < function + PROLOGUE_BYTES &&
        (code[2] == SUB_FROM_RSP ? number > 0 : code[2] == ADD_TO_RSP && number == -128))
      locals = number < 0 ? -number : number;
  }
  // The frame pointer is itself among the saved registers. Calls find the stack aligned to 16.
  uint64_t pushed = rule->n_saved ? 8ull * (rule->n_saved - 1) : 0;
  *bytes = (locals + pushed + 15) & ~15ull;
  return true;
}

// The C library's trampoline has an unwind table. This is for ours, and for other runtimes' own.
static inline bool sonde_arch_find_signal_rule(SondeMemory *memory, uint64_t pc, SondeRule *rule) {
  static const uint8_t trampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
  uint8_t code[sizeof trampoline];
  if (!sonde_memory_read(memory, pc + 1, code, sizeof code) ||
      memcmp(code, trampoline, sizeof code) != 0)
    return false;
#define SAVED(name) offsetof(ucontext_t, uc_mcontext.gregs[REG_##name])
  *rule = (SondeRule){.kind = SONDE_RULE_SIGNAL,
                      .cfa_base = SONDE_REGISTER_SP,
                      .cfa_offset = SAVED(RSP),
                      .cfa_is_loaded = true,
                      .return_address = {SAVED(RIP), SONDE_REGISTER_SP},
                      .n_saved = 1,
                      .saved = {{SAVED(RBP), SONDE_REGISTER_SP, false, SONDE_REGISTER_FP}}};
#undef SAVED
  return true;
}

// Unwinders know a trampoline without a table by exactly these two instructions. They look for a
// table at the byte before it, which must therefore belong to no function.
static inline void sonde_arch_set_restorer(unsigned long *flags, void (**restorer)(void)) {
  enum { HAS_RESTORER = 0x04000000 };
  *flags |= HAS_RESTORER;
  __asm__(".pushsection .text.restorer, \"ax\"; nop; 1: movq $15, %%rax; syscall; .popsection;"
          "lea 1b(%%rip), %0"
          : "=r"(*restorer));
}

static inline void sonde_arch_call_on_stack(void (*function)(void *), void *argument, void *top) {
  __asm__ volatile("mov %%rsp, %%rbx; mov %[top], %%rsp; call *%[function]; mov %%rbx, %%rsp"
                   : "+D"(argument), [function] "+S"(function), [top] "+d"(top)
                   :
                   : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
                     "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
                     "xmm13", "xmm14", "xmm15", "cc", "memory");
}

static inline int sonde_arch_measure_vectors(void) {
  return __builtin_cpu_supports("avx512f") ? 512 : __builtin_cpu_supports("avx") ? 256 : 128;
}

static inline long sonde_arch_call_kernel(long number, long first, long second, long third,
                                          long fourth) {
  register long r10 __asm__("r10") = fourth;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10)
                   : "rcx", "r11", "memory");
  return number;
}
