// Signal-safe.
#include "copied-path.h"

#include "../unwind/arch.h"
#include "modules.h"
#include "own-memory.h"

static _Atomic int n_unwinding, n_closing;

bool sonde_copied_paths_begin(void) {
  n_unwinding++;
  if (n_closing <= 0)
    return true;
  n_unwinding--;
  return false;
}

void sonde_copied_paths_end(void) {
  n_unwinding--;
}

void sonde_copied_paths_hold(void) {
  sonde_sample_collect();
  n_closing++;
  while (n_unwinding)
    sonde_arch_call_kernel(SYS_nanosleep, (long)&(struct timespec){0, 1000}, 0, 0, 0);
}

void sonde_copied_paths_release(void) {
  n_closing--;
}

void sonde_copied_paths_restart_in_child(void) {
  n_unwinding = n_closing = 0;
}

static uint64_t find_function(SondeTarget *target, uint64_t pc) {
  uint64_t function = 0;
  const SondeImage *image = target->find_module(target, pc, &(uint16_t){0});
  if (image)
    sonde_rule_find(image, target->code, pc, &function);
  return function;
}

// Appends the callers of the live frame that has `sp`, and is of the function that holds `pc`.
static size_t add_live_callers(const SondeInterruption *interruption, uint64_t pc, uint64_t sp,
                               SondeFrame *frames, size_t count, bool *complete) {
  SondeRegisters live = sonde_interruption_get_registers(interruption);
  SondeOwnStack stack = sonde_own_stack_open(interruption->thread, live.values[SONDE_REGISTER_SP]);
  SondeOwnTarget target;
  sonde_modules_open_target(&target, &stack.memory);
  SondeWalk walk = {&interruption->thread->rules, &target.base, &live, .interrupted = true};
  SondeWalkState state = SONDE_WALK_GOES_ON;
  SondeFrame skipped;
  for (size_t i = 0;
       state == SONDE_WALK_GOES_ON && live.values[SONDE_REGISTER_SP] < sp && i < SONDE_MAX_FRAMES;
       i++)
    state = sonde_walk_step(&walk, &skipped);
  uint64_t live_pc = live.pc - !walk.interrupted;
  if (state != SONDE_WALK_GOES_ON || live.values[SONDE_REGISTER_SP] != sp ||
      (live_pc != pc && find_function(&target.base, live_pc) != find_function(&target.base, pc)))
    return count;
  for (state = sonde_walk_step(&walk, &skipped);
       state == SONDE_WALK_GOES_ON && count < SONDE_MAX_FRAMES;)
    state = sonde_walk_step(&walk, &frames[count++]);
  *complete = state == SONDE_WALK_AT_ROOT;
  return count;
}

size_t sonde_copied_path_unwind(const SondeInterruption *interruption, SondeStackCopy *copy,
                                SondeFrame *frames, bool *complete) {
  SondeOwnTarget target;
  sonde_modules_open_target(&target, &copy->stack);
  SondeRegisters *registers = &copy->registers;
  size_t count = sonde_unwind(&interruption->thread->rules, &target.base, registers, frames,
                              SONDE_MAX_FRAMES, complete);
  if (*complete || !copy->is_cut)
    return count;
  return add_live_callers(interruption, registers->pc - (count > 1),
                          registers->values[SONDE_REGISTER_SP], frames, count, complete);
}
