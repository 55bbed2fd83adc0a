// The unwinder looks at this process as it would at another.
#include "fixture.h"

#include "record/supervisor/remote-target.h"
#include "record/unwind/arch.h"

#include <execinfo.h>
#include <unistd.h>

static SondeRemoteTarget *target;
static SondeFrame frames[SONDE_MAX_FRAMES];
static void *expected[3 * SONDE_MAX_FRAMES]; // Without tail calls, a step is two frames.

static guint64 get_return_address(SondeFrame frame) {
  const char *path;
  return sonde_remote_target_get_module(target, sonde_frame_get_module(frame), &path)->bias +
         sonde_frame_get_offset(frame) + 1;
}

// The C++ runtime's unwinder, through backtrace, is the reference.
G_GNUC_NO_INLINE static void compare_stacks(void) {
  ucontext_t context;
  getcontext(&context);
  uint64_t registers[SONDE_N_REGISTERS], pc = sonde_arch_read_context(&context, registers);
  bool complete;
  gsize count = sonde_remote_target_unwind(
      target, sonde_registers_of_blocked(pc, registers[SONDE_REGISTER_SP]), NULL, frames,
      &complete);
  gsize depth = backtrace(expected, G_N_ELEMENTS(expected));
  while (get_return_address(frames[1]) != (guint64)expected[1] && depth > 1) // A sanitizer's frame.
    memmove(expected, expected + 1, --depth * sizeof *expected);
  g_assert_true(complete);
  g_assert_cmpuint(count, ==, MIN(depth, SONDE_MAX_FRAMES));
  for (gsize i = 1; i < count; i++)
    if (depth > count && i == count / 2)
      g_assert_cmpuint(frames[i], ==, SONDE_MARK_LEFT_OUT);
    else
      g_assert_cmphex(get_return_address(frames[i]), ==,
                      (guint64)expected[i < count / 2 ? i : depth - (count - i)]);
}

static void descend(GRand *random, int depth);

#define STEP(name, declaration)                                                                    \
  G_GNUC_NO_INLINE static void name(GRand *random, int depth) {                                    \
    declaration;                                                                                   \
    descend(random, depth - 1);                                                                    \
    __asm__ volatile("" : : "r"(local) : "memory");                                                \
  }
STEP(small, char local[8])
STEP(large, char local[200])
STEP(varying, char local[depth % 7 + 1])
STEP(aligned, _Alignas(64) char local[8])

static void descend(GRand *random, int depth) {
  int choice = g_rand_int_range(random, 0, 4);
  if (depth == 0)
    compare_stacks();
  else if (choice == 0)
    small(random, depth);
  else if (choice == 1)
    large(random, depth);
  else if (choice == 2)
    varying(random, depth);
  else
    aligned(random, depth);
}

static void test_random_stacks(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int depth = 0; depth < 200; depth++)
    descend(random, depth);
}

static void test_deep_stack_keeps_both_ends(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  descend(random, SONDE_MAX_FRAMES + 77);
}

static void test_wild_registers(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  guint64 garbage[512];
  for (int round = 0; round < 300; round++) {
    for (gsize i = 0; i < G_N_ELEMENTS(garbage); i++)
      garbage[i] = (g_rand_boolean(random) ? (guint64)descend : (guint64)garbage) +
                   g_rand_int_range(random, 0, 2000);
    bool complete;
    gsize count = sonde_remote_target_unwind(
        target, sonde_registers_of_blocked(garbage[0], garbage[1]), NULL, frames, &complete);
    g_assert_cmpuint(count, >=, 1);
    g_assert_cmpuint(count, <=, SONDE_MAX_FRAMES);
  }
}

int main(int argc, char **argv) {
  fixture_init(&argc, &argv);
  target = sonde_remote_target_new(getpid(), 0);
  g_test_add_func("/unwinder/random-stacks", test_random_stacks);
  g_test_add_func("/unwinder/deep-stack-keeps-both-ends", test_deep_stack_keeps_both_ends);
  g_test_add_func("/unwinder/wild-registers", test_wild_registers);
  return g_test_run();
}
