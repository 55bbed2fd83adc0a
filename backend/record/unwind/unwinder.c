// Signal-safe.
#include "unwinder.h"

#include "arch.h"
#include "frame-search.h"

// A stack that goes on for longer than this is taken to be a cycle.
enum { MAX_STEPS = 1 << 24, MAX_SIGNAL_FRAMES = 256 };

// Frames differ in size, so the processor does not foresee where the walk reads next.
enum { LOOK_AHEAD_BYTES = 1024 };

// A bit for each register that outlives a call.
static inline uint64_t get_preserved(void) {
  static const uint8_t preserved[] = SONDE_PRESERVED_REGISTERS;
  uint64_t bits = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < sizeof preserved; i++)
    bits |= 1ull << preserved[i];
  return bits;
}

static bool enter_module(SondeWalk *walk, uint64_t pc, uint16_t module) {
  if (module == walk->module)
    return true;
  const SondeImage *image = walk->target->confirm_module(walk->target, pc, module);
  if (image) {
    walk->image = image;
    walk->module = module;
  }
  return image != NULL;
}

static bool is_just_below_cfa(SondePlace place) {
  return place.base == SONDE_BASE_CFA && !place.is_value && place.offset <= -(int)sizeof(uint64_t);
}

static uint16_t find_reach(const SondeRule *rule) {
  bool is_plain = rule->kind == SONDE_RULE_CALL && !rule->cfa_is_loaded && !rule->cfa_addend &&
                  is_just_below_cfa(rule->return_address);
  int lowest = rule->return_address.offset;
  for (unsigned i = 0; i < rule->n_saved; i++) {
    is_plain &= is_just_below_cfa(rule->saved[i]);
    lowest = rule->saved[i].offset < lowest ? rule->saved[i].offset : lowest;
  }
  return is_plain ? -lowest : 0;
}

static inline SondeCachedRule *get_set(SondeRuleCache *cache, uint64_t pc, bool is_leaf) {
  uint64_t hash = pc * 0x9e3779b97f4a7c15;
  return is_leaf ? cache->leaves[hash >> (64 - SONDE_LEAF_SET_BITS)]
                 : cache->callers[hash >> (64 - SONDE_CALLER_SET_BITS)];
}

// NULL for an address that is in no module.
static const SondeRule *get_rule(SondeWalk *walk, uint64_t pc, bool is_leaf) {
  SondeCachedRule *set = get_set(walk->cache, pc, is_leaf);
  SondeCachedRule *way = &set[set[0].pc != pc];
  if (way->pc == pc && way->module && enter_module(walk, pc, way->module))
    return &way->rule;

  uint16_t module;
  const SondeImage *image = walk->target->find_module(walk->target, pc, &module);
  if (!image)
    return NULL;
  walk->image = image;
  walk->module = module;
  uint64_t function;
  set[1] = set[0];
  SondeRule rule = sonde_rule_find(image, walk->target->code, pc, &function);
  set[0] = (SondeCachedRule){pc, module, find_reach(&rule), rule};
  return &set[0].rule;
}

static inline bool load(const SondeWalk *walk, SondePlace place, uint64_t *value) {
  *value = walk->registers->values[place.base] + place.offset;
  return walk->registers->known >> place.base & 1 &&
         (place.is_value || sonde_memory_read(walk->target->stack, *value, value, sizeof *value));
}

// The rules of an epilogue still name the slots that it has popped. A copy of a stack leaves those
// out, but the registers have their values back.
static bool is_popped(const SondeWalk *walk, SondePlace place, uint64_t *value) {
  const SondeRegisters *registers = walk->registers;
  *value = registers->values[place.target];
  return walk->interrupted && place.base == SONDE_BASE_CFA &&
         registers->known >> place.target & 1 &&
         registers->values[SONDE_BASE_CFA] + place.offset < registers->values[SONDE_REGISTER_SP];
}

__attribute__((always_inline)) static inline bool step(SondeWalk *walk, const SondeRule *rule) {
  SondeRegisters *registers = walk->registers;
  uint64_t cfa = registers->values[rule->cfa_base] + rule->cfa_offset, pc;
  if (!(registers->known >> rule->cfa_base & 1) ||
      (rule->cfa_is_loaded && !sonde_memory_read(walk->target->stack, cfa, &cfa, sizeof cfa)))
    return false;
  cfa += rule->cfa_addend;
  registers->values[SONDE_BASE_CFA] = cfa;
  registers->known |= 1ull << SONDE_BASE_CFA;
  if (!load(walk, rule->return_address, &pc))
    return false;
  walk->return_slot = rule->return_address.is_value ? 0
                                                    : registers->values[rule->return_address.base] +
                                                          rule->return_address.offset;

  uint64_t saved[SONDE_MAX_SAVED], known = registers->known & get_preserved();
  for (unsigned i = 0; i < rule->n_saved; i++) {
    uint64_t bit = 1ull << rule->saved[i].target;
    known = load(walk, rule->saved[i], &saved[i]) || is_popped(walk, rule->saved[i], &saved[i])
                ? known | bit
                : known & ~bit;
  }
  for (unsigned i = 0; i < rule->n_saved; i++)
    registers->values[rule->saved[i].target] = saved[i];
  registers->values[SONDE_REGISTER_SP] = cfa;
  registers->known = known | 1ull << SONDE_REGISTER_SP;
  registers->pc = sonde_arch_strip(pc);
  return true;
}

// Nearly every caller has a plain rule in the cache, lies in its callee's module, and has its frame
// in the window. This takes a run of those with its state in locals, and returns their count.
__attribute__((always_inline)) static inline size_t
take_plain_callers(SondeWalk *walk, SondeFrame *restrict frames, size_t room) {
  uint64_t *restrict values = walk->registers->values;
  const SondeMemory stack = *walk->target->stack;
  const uint64_t kept = get_preserved() | 1ull << SONDE_REGISTER_SP, bias = walk->image->bias;
  uint64_t pc = walk->registers->pc, sp = values[SONDE_REGISTER_SP], known = walk->registers->known;
  size_t count = 0;
  for (; count < room; count++) {
    const SondeCachedRule *way = get_set(walk->cache, pc - 1, false);
    if (__builtin_expect(way->pc != pc - 1, 0) && (++way)->pc != pc - 1)
      break;
    const SondeRule *rule = &way->rule;
    uint64_t cfa = sp + rule->cfa_offset, caller;
    if (rule->cfa_base != SONDE_REGISTER_SP)
      cfa = known >> rule->cfa_base & 1 ? values[rule->cfa_base] + rule->cfa_offset : sp;
    uint64_t top = cfa - stack.start;
    if (way->module != walk->module || !way->reach || cfa == sp || top > stack.size ||
        top < way->reach)
      break;
    __builtin_prefetch(stack.bytes + top + LOOK_AHEAD_BYTES);
    memcpy(&caller, stack.bytes + top + rule->return_address.offset, sizeof caller);
    if (!(caller = sonde_arch_strip(caller)))
      break;
    frames[count] = sonde_frame_new(way->module, pc - 1 - bias);
    known &= kept;
    for (unsigned i = 0; i < rule->n_saved; i++) {
      memcpy(&values[rule->saved[i].target], stack.bytes + top + rule->saved[i].offset,
             sizeof *values);
      known |= 1ull << rule->saved[i].target;
    }
    if (room == 1)
      walk->return_slot = cfa + rule->return_address.offset;
    sp = cfa;

    pc = caller;
  }
  values[SONDE_REGISTER_SP] = sp;
  walk->registers->pc = pc;
  walk->registers->known = known;
  return count;
}

// Without a table, a guess counts only if it finds an address that some call returns to.
static bool guess_step(SondeWalk *walk, bool interrupted) {
  const SondeRegisters before = *walk->registers;
  for (size_t i = interrupted ? 0 : 1; i < 2; i++) {
    uint64_t callee;
    if (step(walk, &sonde_arch_guesses[i]) &&
        walk->registers->values[SONDE_REGISTER_SP] >= before.values[SONDE_REGISTER_SP] &&
        sonde_arch_follows_call(walk->target->code, walk->registers->pc, &callee))
      return true;
    *walk->registers = before;
  }
  return false;
}

static void reverse(SondeFrame *first, SondeFrame *end) {
  for (; first < --end; first++) {
    SondeFrame frame = *first;
    *first = *end;
    *end = frame;
  }
}

// Past the capacity, the outer half of the frames is a ring whose oldest frame is at `next`.
static void mark_left_out(SondeFrame *frames, size_t capacity, size_t next) {
  reverse(frames + capacity / 2, frames + next);
  reverse(frames + next, frames + capacity);
  reverse(frames + capacity / 2, frames + capacity);
  frames[capacity / 2] = SONDE_MARK_LEFT_OUT;
}

// The loader's entry point, which runs the libraries' constructors, has no unwind table.
static bool is_at_first_sp(const SondeWalk *walk) {
  enum { ENTRY_FRAME_BYTES = 32 };
  return walk->target->first_sp - walk->registers->values[SONDE_REGISTER_SP] <= ENTRY_FRAME_BYTES;
}

static SondeWalkState take_any_frame(SondeWalk *walk, SondeFrame *frame) {
  SondeRegisters *registers = walk->registers;
  // A return address lies after its call, and perhaps after the end of the function.
  uint64_t pc = registers->pc - !walk->interrupted, sp = registers->values[SONDE_REGISTER_SP];
  const SondeRule *rule = get_rule(walk, pc, walk->interrupted);
  *frame = rule ? sonde_frame_new(walk->module, pc - walk->image->bias) : SONDE_MARK_NO_FILE;
  SondeRule trampoline;
  if (!rule && sonde_arch_find_signal_rule(walk->target->code, pc, &trampoline))
    rule = &trampoline;

  SondeRuleKind kind = rule ? rule->kind : SONDE_RULE_MISSING;
  if (kind == SONDE_RULE_ROOT || (kind == SONDE_RULE_MISSING && is_at_first_sp(walk)))
    return SONDE_WALK_AT_ROOT;
  if (kind == SONDE_RULE_MISSING
          ? !guess_step(walk, walk->interrupted)
          : !step(walk, rule) &&
                !(sonde_frame_search(walk->target, walk->image, pc, rule, registers) &&
                  step(walk, rule)))
    return SONDE_WALK_LOST;
  if (!registers->pc || (!walk->interrupted && kind != SONDE_RULE_SIGNAL &&
                         registers->values[SONDE_REGISTER_SP] == sp))
    return SONDE_WALK_LOST;
  walk->interrupted = kind == SONDE_RULE_SIGNAL;
  walk->n_signal_frames += walk->interrupted;
  return walk->n_signal_frames < MAX_SIGNAL_FRAMES ? SONDE_WALK_GOES_ON : SONDE_WALK_LOST;
}

SondeWalkState sonde_walk_step(SondeWalk *walk, SondeFrame *frame) {
  uint64_t pc = walk->registers->pc - 1;
  const SondeCachedRule *set = get_set(walk->cache, pc, false), *way = &set[set[0].pc != pc];
  return !walk->interrupted && way->pc == pc && way->module &&
                 enter_module(walk, pc, way->module) && take_plain_callers(walk, frame, 1)
             ? SONDE_WALK_GOES_ON
             : take_any_frame(walk, frame);
}

size_t sonde_unwind(SondeRuleCache *cache, SondeTarget *target, SondeRegisters *registers,
                    SondeFrame *frames, size_t capacity, bool *complete) {
  SondeWalk walk = {cache, target, registers, .interrupted = true};
  SondeWalkState state = SONDE_WALK_GOES_ON;
  size_t depth = 0, next = 0;
  for (; state == SONDE_WALK_GOES_ON && depth < MAX_STEPS; depth++) {
    size_t n_plain = walk.interrupted || !walk.image
                         ? 0
                         : take_plain_callers(&walk, frames + next, capacity - next);
    next += n_plain;
    depth += n_plain;
    if (next == capacity)
      next = capacity / 2;
    state = take_any_frame(&walk, &frames[next++]);
  }
  *complete = state == SONDE_WALK_AT_ROOT;
  if (depth <= capacity)
    return depth;
  mark_left_out(frames, capacity, next);
  return capacity;
}
