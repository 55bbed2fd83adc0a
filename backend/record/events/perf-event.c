// Signal-safe.
#include "perf-event.h"

#include "../unwind/arch.h"

#include <sys/resource.h>

typedef struct {
  SondePerfSample sample;
  uint64_t abi;
  uint64_t registers[SONDE_N_REGISTERS + 1];
  uint64_t room; // For the copy, which follows. After it comes the number of bytes in use.
} SampleWithStack;

struct perf_event_attr sonde_perf_event_describe(const SondeCounter *counter) {
  return (struct perf_event_attr){
      .size = sizeof(struct perf_event_attr),
      .type = counter->type,
      .config = counter->config,
      .config1 = counter->config1,
      .config2 = counter->config2,
      .sample_period = counter->period,
      .freq = counter->is_frequency,
      .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
      .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
      .disabled = true,
      .exclude_kernel = true,
      .exclude_hv = true,
      .use_clockid = true,
      .clockid = CLOCK_MONOTONIC};
}

bool sonde_perf_rings_have_room(void) {
  enum { ROOMY_LIMIT = 8 << 20 };
  struct rlimit limit;
  return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur >= ROOMY_LIMIT;
}

// Nobody waits for such a ring, so the kernel is told to wake nobody before it is full.
void sonde_perf_event_add_stack(struct perf_event_attr *attributes, uint32_t copy_bytes) {
  attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes->sample_regs_user = SONDE_PERF_REGISTERS;
  attributes->sample_stack_user = copy_bytes;
  attributes->watermark = true;
  attributes->wakeup_watermark = INT32_MAX;
}

void sonde_perf_ring_read(const struct perf_event_mmap_page *page, uint64_t at, void *into,
                          size_t bytes) {
  const char *data = (const char *)page + page->data_offset;
  size_t offset = at % page->data_size, room = page->data_size - offset;
  size_t first = bytes < room ? bytes : room;
  memcpy(mempcpy(into, data + offset, first), data, bytes - first);
}

uint64_t sonde_counter_measure(const SondeCounter *counter, SondeCounterReading from,
                               SondeCounterReading to, bool *is_scaled) {
  uint64_t enabled_ns = to.enabled_ns - from.enabled_ns,
           running_ns = to.running_ns - from.running_ns;
  *is_scaled = running_ns && running_ns < enabled_ns && !counter->is_for_one_core_type;
  uint64_t count = to.count - from.count;
  return *is_scaled ? (uint64_t)((unsigned __int128)count * enabled_ns / running_ns) : count;
}

// Neither the red zone nor a word that is no address shows the copy to be too short.
static bool note_cut(SondeMemory *stack, uint64_t address, size_t) {
  enum { RED_ZONE_BYTES = 128, LOWEST_STACK = 1 << 16 };
  ((SondeStackCopy *)stack)->is_cut |=
      stack->start - address - 1 >= RED_ZONE_BYTES && address >= LOWEST_STACK && address >> 48 == 0;
  return false;
}

void sonde_perf_sample_read_stack(const SondePerfSample *sample, SondeStackCopy *copy) {
  const SampleWithStack *record = (const SampleWithStack *)sample;
  *copy = (SondeStackCopy){.stack.move = note_cut};
  if (record->abi != PERF_SAMPLE_REGS_ABI_64)
    return;
  copy->registers.pc = sonde_arch_read_perf_registers(record->registers, copy->registers.values);
  copy->registers.known = (1ull << SONDE_N_REGISTERS) - 1;
  copy->stack.start = copy->registers.values[SONDE_REGISTER_SP];
  copy->stack.bytes = (const uint8_t *)(record + 1);
  copy->stack.size = record->room ? *(const uint64_t *)(copy->stack.bytes + record->room) : 0;
}
