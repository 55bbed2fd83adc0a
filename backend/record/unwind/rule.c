// Signal-safe.
//
// libunwind's decoded rules are opaque, so they are learnt by experiment: it applies them to
// made-up registers and memory in which every value tells where it came from.
#include "rule.h"

#include "arch.h"

#include <libunwind.h>

// Exported for remote unwinders, but declared in no installed header.
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                       unw_proc_info_t *, int, void *);

// A made-up value is a symbol in the top bits, which no real address has, plus an offset. The
// first symbols are the registers. Each load from a made-up address gives another.
enum { SYMBOL_SHIFT = 40, FIRST_SYMBOL = 0x5a0000, N_REGISTER_SYMBOLS = 64, MAX_LOADS = 32 };

typedef struct {
  uint64_t symbol; // Counted from the first, and far out of range for a real value.
  int64_t offset;
} Term;

// AArch64 code that signs its return addresses says so with an operation that libunwind 1.6
// refuses, and that Sonde has no use for. libunwind reads a word for each byte, so the read at
// which it gave up is the operation's. In the next try, that read finds an operation that does
// nothing.
enum { NEGATE_RETURN_ADDRESS_STATE = 0x2d, MAX_BLANKS = 64 };
typedef struct {
  unsigned count;
  unsigned reads[MAX_BLANKS];
} Blanks;

typedef struct {
  const SondeImage *image;
  SondeMemory *memory;
  uint64_t pc, function;
  unw_cursor_t cursor;
  int applied; // What applying the rule returned.
  bool found;
  uint64_t load_addresses[MAX_LOADS];
  unsigned n_loads;
  unsigned n_reads; // Of the tables.
  uint64_t last_read;
  Blanks *blanks;
} Experiment;

static unw_addr_space_t address_space;

static uint64_t make_value(uint64_t symbol) {
  return (FIRST_SYMBOL + symbol) << SYMBOL_SHIFT;
}

static Term parse_value(uint64_t value) {
  uint64_t symbol = ((value + (1ull << (SYMBOL_SHIFT - 1))) >> SYMBOL_SHIFT) - FIRST_SYMBOL;
  return (Term){symbol, (int64_t)(value - make_value(symbol))};
}

static uint64_t blank_out(uint64_t word) {
  for (unsigned shift = 0; shift < 64; shift += 8)
    if ((uint8_t)(word >> shift) == NEGATE_RETURN_ADDRESS_STATE)
      word &= ~(0xffull << shift);
  return word;
}

static int read_tables(Experiment *self, uint64_t address, unw_word_t *value) {
  if (!sonde_memory_read(self->memory, address, value, sizeof *value))
    return -UNW_EINVAL;
  self->n_reads++;
  for (unsigned i = 0; i < self->blanks->count; i++)
    if (self->blanks->reads[i] == self->n_reads)
      *value = blank_out(*value);
  self->last_read = *value;
  return 0;
}

static int read_memory(unw_addr_space_t, unw_word_t address, unw_word_t *value, int write,
                       void *data) {
  Experiment *self = data;
  if (write)
    return -UNW_EINVAL;
  if (parse_value(address).symbol >= N_REGISTER_SYMBOLS + MAX_LOADS)
    return read_tables(self, address, value);
  if (self->n_loads == MAX_LOADS)
    return -UNW_EINVAL;
  self->load_addresses[self->n_loads] = address;
  *value = make_value(N_REGISTER_SYMBOLS + self->n_loads++);
  return 0;
}

static int read_register(unw_addr_space_t, unw_regnum_t number, unw_word_t *value, int write,
                         void *data) {
  *value = number == SONDE_REGISTER_PC ? ((Experiment *)data)->pc : make_value(number);
  return write ? -UNW_EINVAL : 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int need_rules, void *data) {
  const Experiment *self = data;
  SondeUnwindTableHeader header;
  uint64_t table = self->image->unwind_table;
  if (!table || pc < self->image->start || pc >= self->image->end ||
      !sonde_memory_read(self->memory, table, &header, sizeof header) ||
      header.encodings != SONDE_USUAL_TABLE_ENCODINGS)
    return -UNW_ENOINFO;
  unw_dyn_info_t info = {.start_ip = self->image->start,
                         .end_ip = self->image->end,
                         .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                         .u.rti = {.segbase = self->image->table_base,
                                   .table_len = header.count,
                                   .table_data = table + sizeof header}};
  return UNW_OBJ(dwarf_search_unwind_table)(space, pc, &info, procedure, need_rules, data);
}

static int find_no_dynamic_info(unw_addr_space_t, unw_word_t *address, void *) {
  *address = 0;
  return -UNW_ENOINFO;
}

static void put_nothing(unw_addr_space_t, unw_proc_info_t *, void *) {}

bool sonde_rules_set_up(void) {
  unw_accessors_t accessors = {.find_proc_info = find_procedure,
                               .put_unwind_info = put_nothing,
                               .get_dyn_info_list_addr = find_no_dynamic_info,
                               .access_mem = read_memory,
                               .access_reg = read_register};
  if (!address_space && (address_space = unw_create_addr_space(&accessors, 0)))
    unw_set_caching_policy(address_space, UNW_CACHE_NONE);
  return address_space != NULL;
}

static bool find_load_address(const Experiment *self, Term loaded, Term *address) {
  if (loaded.symbol - N_REGISTER_SYMBOLS >= self->n_loads)
    return false;
  *address = parse_value(self->load_addresses[loaded.symbol - N_REGISTER_SYMBOLS]);
  return true;
}

static bool learn_cfa(const Experiment *self, Term cfa, SondeRule *rule) {
  Term base = cfa;
  rule->cfa_is_loaded = find_load_address(self, cfa, &base);
  rule->cfa_addend = (int16_t)(rule->cfa_is_loaded ? cfa.offset : 0);
  rule->cfa_base = base.symbol;
  rule->cfa_offset = (int32_t)base.offset;
  return base.symbol < SONDE_N_REGISTERS && rule->cfa_offset == base.offset &&
         (!rule->cfa_is_loaded || rule->cfa_addend == cfa.offset);
}

static bool learn_place(const Experiment *self, uint64_t value, Term cfa, SondePlace *place) {
  Term term = parse_value(value);
  place->is_value = term.offset != 0 || !find_load_address(self, term, &term);
  // On AArch64 a large frame has its saved registers far from the CFA, but near the stack pointer.
  if (term.symbol == cfa.symbol && term.offset - cfa.offset >= INT16_MIN)
    term = (Term){SONDE_BASE_CFA, term.offset - cfa.offset};
  else if (term.symbol >= SONDE_N_REGISTERS)
    return false;
  place->base = term.symbol;
  place->offset = (int16_t)term.offset;
  return place->offset == term.offset;
}

static bool learn_rule(Experiment *self, SondeRule *rule) {
  static const uint8_t preserved[] = SONDE_PRESERVED_REGISTERS;
  _Static_assert(sizeof preserved <= SONDE_MAX_SAVED, "a rule holds every preserved register");
  unw_word_t sp, pc, value;
  if (unw_get_reg(&self->cursor, UNW_REG_SP, &sp) < 0 ||
      unw_get_reg(&self->cursor, UNW_REG_IP, &pc) < 0)
    return false;
  Term cfa = parse_value(sp);
  if (!learn_cfa(self, cfa, rule) || !learn_place(self, pc, cfa, &rule->return_address))
    return false;
  for (size_t i = 0; i < sizeof preserved; i++) {
    SondePlace place = {.target = preserved[i]};
    if (unw_get_reg(&self->cursor, preserved[i], &value) == 0 &&
        value != make_value(preserved[i]) && learn_place(self, value, cfa, &place))
      rule->saved[rule->n_saved++] = place;
  }
  return true;
}

static int try_row(void *data, void *row, size_t, unw_word_t start, unw_word_t end) {
  Experiment *self = data;
  if (!self->function)
    self->function = start;
  if (self->pc < start || self->pc >= end)
    return 0;
  self->found = true;
  self->applied = unw_apply_reg_state(&self->cursor, row);
  return -UNW_ESTOPUNWIND;
}

// Returns whether one more blank may let libunwind get further.
static bool run_experiment(Experiment *self) {
  if (unw_init_remote(&self->cursor, address_space, self) != 0 ||
      unw_reg_states_iterate(&self->cursor, try_row, self) != -UNW_EINVAL || self->found ||
      SONDE_ELF_MACHINE != EM_AARCH64 || self->blanks->count == MAX_BLANKS ||
      blank_out(self->last_read) == self->last_read)
    return false;
  self->blanks->reads[self->blanks->count++] = self->n_reads;
  return true;
}

SondeRule sonde_rule_find(const SondeImage *image, SondeMemory *memory, uint64_t pc,
                          uint64_t *function) {
  SondeRule rule = {0};
  Blanks blanks = {0};
  Experiment experiment;
  do
    experiment = (Experiment){.image = image, .memory = memory, .pc = pc, .blanks = &blanks};
  while (run_experiment(&experiment));
  *function = experiment.function;
  if (!experiment.found)
    sonde_arch_find_signal_rule(memory, pc, &rule);
  else if (experiment.applied == 0)
    rule.kind = SONDE_RULE_ROOT;
  else if (experiment.applied > 0 && learn_rule(&experiment, &rule))
    rule.kind = unw_is_signal_frame(&experiment.cursor) > 0 ? SONDE_RULE_SIGNAL : SONDE_RULE_CALL;
  return rule;
}
