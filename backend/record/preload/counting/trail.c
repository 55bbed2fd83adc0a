// Signal-safe.
#include "trail.h"

#include "../../unwind/arch.h"
#include "../modules.h"
#include "../own-memory.h"
#include "bookkeeper.h"

enum { FRAMES_OF_TOO_DEEP = 64 };

// How many of the outermost frames still have their return addresses in place.
static size_t count_intact(const SondeTrail *self, size_t most) {
  size_t count = 0;
  while (count < most &&
         sonde_arch_strip(*(const uint64_t *)self->last[count].slot) == self->last[count].pc)
    count++;
  return count;
}

// Fills `fresh`, innermost first, and leaves in `last` the frames that lie outside those.
static size_t walk_to_known(SondeTrail *self, SondeWalk *walk, size_t room) {
  size_t count = 0, n_intact = SIZE_MAX;
  for (SondeWalkState state = SONDE_WALK_GOES_ON;; count++) {
    SondeFootprint here = {walk->registers->values[SONDE_REGISTER_SP], walk->registers->pc,
                           walk->return_slot};
    if (state != SONDE_WALK_GOES_ON || count == room) {
      self->depth = 0;
      self->root_mark = state == SONDE_WALK_AT_ROOT ? sonde_thread->root_mark
                        : state == SONDE_WALK_LOST  ? SONDE_MARK_PARTIAL
                                                    : SONDE_MARK_LEFT_OUT;
      return count;
    }
    while (self->depth && self->last[self->depth - 1].sp < here.sp)
      self->depth--;
    SondeFootprint *known = self->depth ? &self->last[self->depth - 1] : NULL;
    if (known && known->sp == here.sp && known->pc == here.pc && self->depth + count <= room) {
      n_intact = n_intact == SIZE_MAX ? count_intact(self, self->depth - 1) : n_intact;
      if (n_intact >= self->depth - 1) {
        known->slot = here.slot ? here.slot : known->slot;
        return count;
      }
    }
    state = sonde_walk_step(walk, &here.frame);
    self->fresh[count] = here;
  }
}

// A loop mostly makes its calls from where it made the last.
static bool is_unchanged(SondeTrail *self, SondeOrigin origin) {
  SondeFootprint *innermost = self->depth ? &self->last[self->depth - 1] : NULL;
  if (!innermost || innermost->sp != origin.sp ||
      innermost->pc != sonde_arch_strip(origin.record[1]))
    return false;
  innermost->slot = (uint64_t)&origin.record[1];
  return count_intact(self, self->depth - 1) == self->depth - 1;
}

static size_t unwind(SondeTrail *self, SondeOrigin origin) {
  SondeRegisters registers;
  registers.pc = sonde_arch_strip(origin.record[1]);
  registers.values[SONDE_REGISTER_SP] = origin.sp;
  registers.values[SONDE_REGISTER_FP] = origin.record[0];
  registers.known = 1ull << SONDE_REGISTER_SP | 1ull << SONDE_REGISTER_FP;
  SondeOwnStack stack = sonde_own_stack_open(sonde_thread, (uint64_t)origin.record);
  SondeOwnTarget target;
  sonde_modules_open_target(&target, &stack.memory);
  SondeWalk walk = {&self->rules, &target.base, &registers,
                    .return_slot = (uint64_t)&origin.record[1]};
  bool is_too_deep =
      origin.sp <= self->too_deep_sp && sonde_thread_has_on_stack(sonde_thread, origin.sp);
  size_t count =
      walk_to_known(self, &walk, is_too_deep ? FRAMES_OF_TOO_DEEP : SONDE_MAX_TRAIL_FRAMES);
  if (self->root_mark != SONDE_MARK_LEFT_OUT)
    self->too_deep_sp = 0;
  else if (!is_too_deep)
    self->too_deep_sp = origin.sp;
  return self->root_mark == SONDE_MARK_LEFT_OUT ? FRAMES_OF_TOO_DEEP : count;
}

static uint32_t add_base(SondeBookkeeper *bookkeeper, uint32_t root_mark) {
  SondeFrame frames[1 + SONDE_MAX_SURROUNDING_FRAMES];
  bool is_cut = root_mark == SONDE_MARK_LEFT_OUT;
  frames[0] = SONDE_MARK_LEFT_OUT;
  size_t count = sonde_thread_list_surroundings(
      sonde_thread, is_cut ? sonde_thread->root_mark : root_mark, frames + is_cut);
  return sonde_bookkeeper_add_path(bookkeeper, frames, count + is_cut);
}

uint32_t sonde_trail_follow(SondeBookkeeper *bookkeeper, SondeOrigin origin) {
  if (!bookkeeper)
    return 0;
  SondeTrail *self = &bookkeeper->trail;
  uint32_t n_unloads = atomic_load_explicit(&sonde_process.n_unloads, memory_order_relaxed);
  if (self->n_unloads != n_unloads)
    sonde_trail_forget(self);
  self->n_unloads = n_unloads;
  size_t n_fresh = is_unchanged(self, origin) ? 0 : unwind(self, origin);

  uint32_t base = add_base(bookkeeper, self->root_mark);
  size_t n_right = base == self->base ? self->depth : 0;
  // Another stack than the thread's own may be gone by the next call.
  bool is_lasting = self->root_mark != SONDE_MARK_LEFT_OUT;
  while (n_fresh) {
    self->last[self->depth++] = self->fresh[--n_fresh];
    is_lasting &= sonde_thread_has_on_stack(sonde_thread, self->fresh[n_fresh].slot);
  }
  uint32_t node = n_right ? self->last[n_right - 1].node : base;
  for (size_t i = n_right; i < self->depth; i++)
    node = self->last[i].node =
        node ? sonde_bookkeeper_add_node(bookkeeper, node, self->last[i].frame) : 0;
  self->base = base;
  if (!is_lasting)
    self->depth = 0;
  return node;
}

static SondeFrame locate(const void *function) {
  SondeOwnTarget target;
  sonde_modules_open_target(&target, NULL);
  uint16_t module;
  const SondeImage *image = target.base.find_module(&target.base, (uint64_t)function, &module);
  return image ? sonde_frame_new(module, (uint64_t)function - image->bias) : SONDE_MARK_NO_FILE;
}

SondeFrame sonde_trail_locate(SondeBookkeeper *bookkeeper, const void *function) {
  SondeTrail *self = &bookkeeper->trail;
  SondeCallee *callee =
      &self->callees[(uint64_t)function * 0x9e3779b97f4a7c15 >> (64 - SONDE_CALLEE_BITS)];
  if (callee->function != function || callee->n_unloads != self->n_unloads ||
      callee->generation != bookkeeper->generation)
    *callee = (SondeCallee){function, locate(function), self->n_unloads, bookkeeper->generation};
  return callee->frame;
}

uint32_t sonde_trail_add_callee(SondeBookkeeper *bookkeeper, uint32_t caller,
                                const void *function) {
  return caller ? sonde_bookkeeper_add_node(bookkeeper, caller,
                                            sonde_trail_locate(bookkeeper, function))
                : 0;
}
