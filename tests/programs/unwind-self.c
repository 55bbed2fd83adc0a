// Unwinds its own stack with Sonde's unwinder, which it is linked with, and compares the result
// with the C++ runtime's. It needs no GLib and no second process, and so runs under an emulator.
#include "burn.h"
#include "unwind/arch.h"
#include "unwind/unwinder.h"

#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { MAX_MODULES = 16, MAX_DEPTH = 256, N_INTERRUPTIONS = 200 };

static SondeImage images[MAX_MODULES];
static uint16_t n_images;
static SondeRuleCache cache;
static volatile sig_atomic_t n_compared, n_wrong, n_interruptions;

static int probe[2];

// The kernel says whether an address can be read.
static bool move_window(SondeMemory *window, uint64_t address, size_t size) {
  char bytes[256];
  ssize_t written = write(probe[1], (void *)address, size);
  if (written <= 0 || read(probe[0], bytes, written) != (ssize_t)size)
    return false;
  uint64_t start = address & -4096, end = (address + size + 4095) & -4096;
  *window = (SondeMemory){start, end - start, (const uint8_t *)start, move_window};
  return true;
}

static SondeMemory stack = {.move = move_window}, code = {.move = move_window};

static int add_image(struct dl_phdr_info *info, size_t, void *) {
  uint64_t header = (uint64_t)info->dlpi_phdr - sizeof(Elf64_Ehdr);
  n_images += sonde_image_read(&images[n_images + 1], &code, header);
  return n_images + 1 == MAX_MODULES;
}

static const SondeImage *confirm_module(SondeTarget *, uint64_t pc, uint16_t id) {
  return pc >= images[id].start && pc < images[id].end ? &images[id] : NULL;
}

static const SondeImage *find_module(SondeTarget *target, uint64_t pc, uint16_t *id) {
  for (*id = n_images; *id && !confirm_module(target, pc, *id);)
    --*id;
  return *id ? &images[*id] : NULL;
}

// With `is_blocked`, only the registers that the kernel tells of a blocked thread are known. A
// frame holds the address before its return address, unless a signal has interrupted it.
NOINLINE static void compare_stacks(bool is_blocked) {
  ucontext_t context;
  getcontext(&context);
  SondeRegisters registers = {.known = is_blocked ? 1ull << SONDE_REGISTER_SP
                                                  : (1ull << SONDE_N_REGISTERS) - 1};
  registers.pc = sonde_arch_read_context(&context, registers.values);
  SondeTarget target = {&stack, &code, find_module, confirm_module, 0};
  SondeFrame frames[MAX_DEPTH];
  bool is_right;
  size_t count = sonde_unwind(&cache, &target, &registers, frames, MAX_DEPTH, &is_right);
  void *expected[MAX_DEPTH];
  is_right &= count == (size_t)backtrace(expected, MAX_DEPTH);
  for (size_t i = 1; is_right && i < count; i++) {
    uint16_t module = sonde_frame_get_module(frames[i]);
    uint64_t address = images[module].bias + sonde_frame_get_offset(frames[i]);
    is_right = module ? (uint64_t)expected[i] - address <= 1
                      : !find_module(&target, (uint64_t)expected[i], &module);
  }
  n_compared++;
  n_wrong += !is_right;
}

static void descend(unsigned choices, int depth, void (*bottom)(void));

#define STEP(name, declaration)                                                                    \
  NOINLINE static void name(unsigned choices, int depth, void (*bottom)(void)) {                   \
    declaration;                                                                                   \
    descend(choices * 2654435761u + 1, depth - 1, bottom);                                         \
    __asm__ volatile("" : : "r"(local) : "memory");                                                \
  }
STEP(small, char local[8])
STEP(large, char local[70000])
STEP(varying, char local[depth % 7 + 1])
STEP(aligned, _Alignas(64) char local[8])

static void descend(unsigned choices, int depth, void (*bottom)(void)) {
  if (depth == 0)
    bottom();
  else if (choices >> 30 == 0)
    small(choices, depth, bottom);
  else if (choices >> 30 == 1)
    large(choices, depth, bottom);
  else if (choices >> 30 == 2)
    varying(choices, depth, bottom);
  else
    aligned(choices, depth, bottom);
}

static int compare_in_callback(const void *, const void *) {
  compare_stacks(false);
  compare_stacks(true);
  return 0;
}

static void call_through_library(void) {
  qsort((int[]){1, 2}, 2, sizeof(int), compare_in_callback);
}

// A leaf, whose return address never reaches the stack on AArch64.
NOINLINE static void spin(void) {
  SPIN(20);
}

static void on_signal(int) {
  compare_stacks(false);
  n_interruptions++;
}

int main(void) {
  backtrace(&(void *){0}, 1); // This loads the runtime.
  if (pipe(probe) != 0 || !sonde_rules_set_up())
    return 1;
  dl_iterate_phdr(add_image, NULL);
  for (unsigned round = 0; round < 100; round++)
    descend(round << 25, (int)round % 40, call_through_library);
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_signal}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  for (unsigned round = 0; n_interruptions < N_INTERRUPTIONS; round++) {
    descend(round << 25, 12, spin);
  }
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  printf("%d %d\n", n_compared, n_wrong);
  return 0;
}
