// Signal-safe. See arch.h.
#pragma once

#include "rule.h"

#include <elf.h>
#include <signal.h>
#include <ucontext.h>

enum { SONDE_REGISTER_FP = 29, SONDE_REGISTER_LINK, SONDE_REGISTER_SP, SONDE_REGISTER_PC };
enum { SONDE_N_REGISTERS = 32, SONDE_ELF_MACHINE = EM_AARCH64, SONDE_PUSHED_BY_CALL = 0 };
#define SONDE_PRESERVED_REGISTERS                                                                  \
  { SONDE_REGISTER_FP, SONDE_REGISTER_LINK }

// A function that has not touched the stack, and one whose frame record tops its frame.
static const SondeRule sonde_arch_guesses[2] = {
    {.kind = SONDE_RULE_CALL,
     .cfa_base = SONDE_REGISTER_SP,
     .return_address = {0, SONDE_REGISTER_LINK, true}},
    {.kind = SONDE_RULE_CALL,
     .cfa_base = SONDE_REGISTER_FP,
     .cfa_offset = 16,
     .return_address = {-8, SONDE_BASE_CFA},
     .n_saved = 1,
     .saved = {{-16, SONDE_BASE_CFA, false, SONDE_REGISTER_FP}}},
};

static inline uint64_t sonde_arch_read_context(const ucontext_t *context, uint64_t *registers) {
  for (int i = 0; i < SONDE_REGISTER_SP; i++)
    registers[i] = context->uc_mcontext.regs[i];
  registers[SONDE_REGISTER_SP] = context->uc_mcontext.sp;
  return context->uc_mcontext.pc;
}

// The kernel points the frame pointer above the signal's frame.
static inline const ucontext_t *sonde_arch_guess_signal_entry(const ucontext_t *context,
                                                              uint64_t *number) {
  enum { MOST_EXTRA_BYTES = 1 << 18 };
  const mcontext_t *machine = &context->uc_mcontext;
  const ucontext_t *saved = (const ucontext_t *)(machine->sp + sizeof(siginfo_t));
  *number = machine->regs[0];
  return machine->regs[29] - (uint64_t)(saved + 1) < MOST_EXTRA_BYTES ? saved : NULL;
}

// asm/perf_regs.h numbers them as DWARF does.
#define SONDE_PERF_REGISTERS ((1ull << (SONDE_REGISTER_PC + 1)) - 1)
static inline uint64_t sonde_arch_read_perf_registers(const uint64_t *sampled,
                                                      uint64_t *registers) {
  memcpy(registers, sampled, SONDE_N_REGISTERS * sizeof *registers);
  return sampled[SONDE_REGISTER_PC];
}

static inline uint64_t sonde_arch_strip(uint64_t return_address) {
  return return_address & ((1ull << 48) - 1);
}

static inline uint64_t sonde_arch_follow_stub(SondeMemory *memory, uint64_t address) {
  enum { BTI_C = 0xd503245f };
  uint32_t code[3];
  if (!sonde_memory_read(memory, address, code, sizeof code))
    return 0;
  uint32_t adrp = code[code[0] == BTI_C], ldr = code[(code[0] == BTI_C) + 1];
  uint64_t target = 0;
  if ((adrp & 0x9f00001f) == 0x90000010 && (ldr & 0xffc003ff) == 0xf9400211) {
    int64_t pages = (int32_t)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) >> 11;
    uint64_t slot = (address & ~0xfffull) + pages * 4096 + (uint64_t)(ldr >> 10 & 0xfff) * 8;
    sonde_memory_read(memory, slot, &target, sizeof target);
  }
  return target;
}

static inline bool sonde_arch_follows_call(SondeMemory *memory, uint64_t address,
                                           uint64_t *target) {
  uint32_t code;
  if (address % 4 || !sonde_memory_read(memory, address - 4, &code, sizeof code))
    return false;
  bool is_bl = code >> 26 == 0x25;
  *target = is_bl ? address - 4 + ((int32_t)(code << 6) >> 4) : 0;
  return is_bl || (code & 0xfffffc1f) == 0xd63f0000; // blr
}

// Where frames have a fixed size, GCC's rules do not need the frame pointer.
static inline bool sonde_arch_measure_frame(SondeMemory *, const SondeRule *, uint64_t, uint64_t,
                                            uint64_t *bytes) {
  *bytes = 0;
  return false;
}

// The kernel's trampoline is `mov x8, #139; svc #0`, with a siginfo and a ucontext on the stack.
static inline bool sonde_arch_find_signal_rule(SondeMemory *memory, uint64_t pc, SondeRule *rule) {
#define SAVED(field) (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.field))
  uint64_t code;
  if (!sonde_memory_read(memory, (pc + 1) & ~3ull, &code, sizeof code) ||
      code != 0xd4000001d2801168)
    return false;
  *rule = (SondeRule){.kind = SONDE_RULE_SIGNAL,
                      .cfa_base = SONDE_REGISTER_SP,
                      .cfa_offset = SAVED(sp),
                      .cfa_is_loaded = true,
                      .return_address = {SAVED(pc), SONDE_REGISTER_SP},
                      .n_saved = 2,
                      .saved = {{SAVED(regs[29]), SONDE_REGISTER_SP, false, SONDE_REGISTER_FP},
                                {SAVED(regs[30]), SONDE_REGISTER_SP, false, SONDE_REGISTER_LINK}}};
  return true;
#undef SAVED
}

// The vDSO has the trampoline.
static inline void sonde_arch_set_restorer(unsigned long *, void (**)(void)) {}

// Never inlined, so that no floating-point register is live across it.
__attribute__((noipa, unused)) static void sonde_arch_call_on_stack(void (*function)(void *),
                                                                    void *argument, void *top) {
  register void *x0 __asm__("x0") = argument;
  register void (*x1)(void *) __asm__("x1") = function;
  register void *x2 __asm__("x2") = top;
  __asm__ volatile("mov x19, sp; mov sp, x2; blr x1; mov sp, x19"
                   : "+r"(x0), "+r"(x1), "+r"(x2)
                   :
                   : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                     "x15", "x16", "x17", "x18", "x19", "x30", "cc", "memory");
}

static inline long sonde_arch_call_kernel(long number, long first, long second, long third,
                                          long fourth) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second;
  register long x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
  __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
}

// Those of NEON. SVE's are not looked at.
static inline int sonde_arch_measure_vectors(void) {
  return 128;
}
