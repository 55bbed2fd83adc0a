#include "bypass.h"

#include "../../unwind/arch.h"
#include "../counting/bookkeeper.h"

// A wrapped call takes about a hundredth of its price. A thread may owe that of 50,000 calls.
enum { PRICE_NS = 20000, MOST_SPENT_NS = 1000000000, RECOVERED_NS = MOST_SPENT_NS / 10 * 9 };
enum { VISIT_PERIOD_NS = 500000, QUIET_NS = 16 * VISIT_PERIOD_NS };

static const SondeMpiBypassTable no_table;
__attribute__((tls_model(
    "initial-exec"))) __thread const SondeMpiBypassTable *sonde_mpi_bypass_table = &no_table;

atomic_bool sonde_mpi_has_missed_messages;

void sonde_mpi_bypass_install(SondeMpiBypass *self) {
  if (self)
    self->table.multiplier = sonde_mix(self->table.multiplier, sonde_now_ns()) | 1;
  sonde_mpi_bypass_table = self ? &self->table : &no_table;
}

static uint64_t make_key(const SondeMpiBypass *self, SondeOrigin origin, const void *wrapper) {
  uint64_t sp = origin.sp - SONDE_PUSHED_BY_CALL;
  return (sp * SONDE_BYPASS_SALT + sonde_arch_strip(origin.record[1]) + (uint64_t)wrapper) *
         self->table.multiplier;
}

static SondeMpiBypassEntry *get_entry(SondeMpiBypass *self, uint64_t key) {
  return &self->table.entries[key >> (64 - SONDE_BYPASS_INDEX_BITS)];
}

void sonde_mpi_bypass_for_good(SondeMpiBypass *self, const SondeCall *call, const void *wrapper) {
  uint64_t key = make_key(self, call->origin, wrapper);
  SondeMpiBypassEntry *entry = get_entry(self, key);
  if (entry->key && entry->key != key)
    sonde_mpi_bypass_install(self);
  *entry = (SondeMpiBypassEntry){.key = key, .limit = UINT32_MAX, .function = call->function};
}

// The first transfer gets the calls and the time, as in a wrapped call.
static void enter(SondeBookkeeper *bookkeeper, const SondeMpiSite *site, SondeTally tally,
                  uint64_t n_calls, uint64_t ns) {
  tally.place = site->node;
  for (uint32_t i = 0; i == 0 || (n_calls && i < site->transfers.count); i++) {
    SondeCallTransfer each = i < site->transfers.count
                                 ? site->transfers.all[i]
                                 : (SondeCallTransfer){.kind = SONDE_TALLY_MPI, .bytes = -1};
    uint64_t count = each.bytes < 0 ? 0 : n_calls * each.count;
    tally.kind = each.kind;
    tally.subject = each.subject;
    tally.size_class = each.bytes < 0 ? 0 : sonde_size_class(each.bytes / each.count);
    tally.amounts = (SondeAmounts){.calls = i ? 0 : n_calls,
                                   .transfers = count,
                                   .bytes = count ? n_calls * each.bytes : 0,
                                   .ns = i ? 0 : ns};
    sonde_bookkeeper_enter(bookkeeper, &tally);
  }
}

// Signal-safe. `sp` is as sonde_bookkeeper_open takes it.
static void credit(SondeMpiSite *site, uint64_t sp, uint64_t now_ns, uint64_t ns) {
  uint32_t n_calls = __atomic_load_n(&site->entry->n_passed, __ATOMIC_RELAXED) - site->n_credited;
  if ((n_calls || ns) && sonde_process_is_counting()) {
    SondeBookkeeper *bookkeeper = sonde_bookkeeper_open(sp);
    uint64_t from_ns = now_ns - ns < site->credited_ns ? now_ns - ns : site->credited_ns;
    enter(bookkeeper, site, (SondeTally){.from_ns = from_ns, .to_ns = now_ns}, n_calls, ns);
    sonde_bookkeeper_close(bookkeeper);
    sonde_process.channel->estimated_mpi_calls += n_calls;
  }
  site->n_credited += n_calls;
  site->credited_ns = now_ns;
}

static void number_collectives(SondeMpiSite *site) {
  uint32_t count = site->entry->n_passed - site->n_numbered;
  if (site->group && count)
    sonde_mpi_count_collectives(&(SondeMpiGroup){.handle = site->group}, count);
  site->n_numbered += count;
}

void sonde_mpi_bypass_number_collectives(SondeMpiBypass *self) {
  for (uint32_t i = 0; i < self->n_sites; i++)
    if (self->sites[i].entry)
      number_collectives(&self->sites[i]);
}

static void forget(SondeMpiSite *site, uint64_t now_ns) {
  credit(site, 0, now_ns, 0);
  number_collectives(site);
  *site->entry = (SondeMpiBypassEntry){0};
  site->entry = NULL;
}

void sonde_mpi_bypass_settle(SondeMpiBypass *self) {
  for (uint32_t i = 0; i < self->n_sites; i++)
    if (self->sites[i].entry)
      forget(&self->sites[i], sonde_now_ns());
  self->n_sites = 0;
}

void sonde_mpi_bypass_close(SondeMpiBypass *self) {
  for (size_t i = 0; i < sizeof self->table.entries / sizeof *self->table.entries; i++)
    __atomic_store_n(&self->table.entries[i].limit, 0, __ATOMIC_RELAXED);
}

static bool is_quiet(const SondeMpiSite *site, uint64_t now_ns) {
  return now_ns - site->visited_ns > QUIET_NS;
}

// NULL if all are taken by busy sites.
static SondeMpiSite *find_place(SondeMpiBypass *self, uint64_t now_ns) {
  for (uint32_t i = 0; i < self->n_sites; i++) {
    if (self->sites[i].entry && is_quiet(&self->sites[i], now_ns))
      forget(&self->sites[i], now_ns);
    if (!self->sites[i].entry)
      return &self->sites[i];
  }
  return self->n_sites < SONDE_MOST_MPI_SITES ? &self->sites[self->n_sites++] : NULL;
}

// A few busy sites that share an entry are parted by another multiplier.
static SondeMpiSite *add_site(SondeMpiBypass *self, uint64_t key, uint64_t now_ns) {
  enum { FEW_SITES = 24 };
  SondeMpiBypassEntry *entry = get_entry(self, key);
  if (entry->site && is_quiet(entry->site, now_ns))
    forget(entry->site, now_ns);
  if (entry->site && self->n_sites <= FEW_SITES) {
    sonde_mpi_bypass_settle(self);
    sonde_mpi_bypass_install(self);
    return NULL;
  }
  SondeMpiSite *site = entry->site ? NULL : find_place(self, now_ns);
  if (site) {
    *site = (SondeMpiSite){.entry = entry, .visited_ns = now_ns, .credited_ns = now_ns};
    *entry = (SondeMpiBypassEntry){.key = key, .site = site};
  }
  return site;
}

static void charge(SondeMpiBypass *self, uint64_t n_calls, uint64_t now_ns) {
  uint64_t passed_ns = now_ns - self->charged_ns, owed_ns = self->spent_ns + n_calls * PRICE_NS;
  self->spent_ns = owed_ns > passed_ns ? owed_ns - passed_ns : 0;
  self->charged_ns = now_ns;
  if (self->spent_ns >= MOST_SPENT_NS) {
    self->spent_ns = MOST_SPENT_NS;
    self->is_over_budget = true;
  } else if (self->is_over_budget && self->spent_ns < RECOVERED_NS) {
    self->is_over_budget = false;
    sonde_mpi_bypass_settle(self);
  }
}

// How many pass is drawn at random, lest the wrapped calls fall in with the program's pattern.
static uint32_t draw_limit(SondeMpiSite *site, uint32_t n_calls, uint64_t now_ns) {
  enum { FADING = 8, MOST_STRIDE = 1 << 20 };
  site->recent_calls += (uint64_t)n_calls * FADING - site->recent_calls / FADING;
  site->recent_ns += (now_ns - site->visited_ns) * FADING - site->recent_ns / FADING;
  uint64_t stride = site->recent_calls * VISIT_PERIOD_NS / (site->recent_ns + 1);
  if (site->n_visits < FADING)
    site->n_visits++;
  if (site->n_visits < FADING || stride < 2)
    return 0;
  return (sonde_mix(now_ns, n_calls) >> 16) %
         (2 * (stride < MOST_STRIDE ? stride : MOST_STRIDE) - 1);
}

static void renew(SondeMpiSite *site, const SondeMpiCall *call) {
  SondeMpiBypassEntry *entry = site->entry;
  uint64_t now_ns = call->base.end_ns;
  credit(site, call->base.origin.sp, now_ns, 0);
  number_collectives(site);
  uint32_t limit = draw_limit(site, entry->n_passed + 1, now_ns);
  site->visited_ns = now_ns;
  site->n_credited = site->n_numbered = entry->n_passed = 0;
  site->node = call->base.node;
  site->group = call->group;
  site->transfers = *call->base.transfers;
  site->awaited = call->awaited;
  if (limit && call->touches_messages)
    sonde_mpi_has_missed_messages = true;
  entry->function = call->base.function;
  entry->limit = limit;
}

void sonde_mpi_bypass_visit(SondeMpiBypass *self, const SondeMpiCall *call, const void *wrapper) {
  uint64_t now_ns = call->base.end_ns;
  if (!self->is_over_budget) {
    charge(self, 1, now_ns);
    return;
  }
  uint64_t key = make_key(self, call->base.origin, wrapper);
  const SondeMpiBypassEntry *entry = get_entry(self, key);
  charge(self, 1 + (entry->key == key ? entry->n_passed : 0), now_ns);
  if (!self->is_over_budget || !call->base.transfers)
    return;
  SondeMpiSite *site = entry->key == key ? entry->site : add_site(self, key, now_ns);
  if (site)
    renew(site, call);
}

// How many frames, from the site's call outwards, the sample has in common with its path.
static size_t count_common_frames(const SondeMpiSite *site, const SondeTimeSample *sample) {
  const SondeLedgerNode *nodes =
      sonde_ledger_get_nodes(&sonde_process.channel->ledger, sonde_process.capacity);
  uint32_t node = nodes[site->node].parent;
  size_t first = 1, count = 0;
  while (first < sample->n_frames && sample->frames[first] != nodes[node].frame)
    first++;
  for (; node && first + count < sample->n_frames &&
         sample->frames[first + count] == nodes[node].frame;
       node = nodes[node].parent)
    count++;
  return count;
}

const SondeMpiSite *sonde_mpi_bypass_note_sample(SondeMpiBypass *self,
                                                 const SondeTimeSample *sample, uint64_t *ns) {
  SondeMpiSite *sampled = NULL;
  size_t most_common = 0;
  for (SondeMpiSite *site = self->sites; site < self->sites + self->n_sites; site++) {
    size_t n_common = site->entry && site->entry->n_passed ? count_common_frames(site, sample) : 0;
    sampled = n_common > most_common ? site : sampled;
    most_common = n_common > most_common ? n_common : most_common;
  }
  // One call that spans two samples has lasted for all the time between, on a processor or not.
  bool is_same_call = sampled && sampled == self->sampled_site &&
                      sampled->entry->n_passed == self->sampled_n_passed &&
                      sampled->visited_ns < self->sampled_ns;
  *ns = is_same_call ? sample->time_ns - self->sampled_ns : sample->weight_ns;
  self->sampled_site = sampled;
  self->sampled_n_passed = sampled ? sampled->entry->n_passed : 0;
  self->sampled_ns = sample->time_ns;
  for (SondeMpiSite *site = self->sites; site < self->sites + self->n_sites; site++)
    if (site->entry) {
      credit(site, 0, sample->time_ns, site == sampled ? *ns : 0);
      if (is_quiet(site, sample->time_ns))
        site->entry->limit = 0;
    }
  return sampled;
}
