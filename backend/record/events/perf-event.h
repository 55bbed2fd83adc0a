// Signal-safe. Describes and opens the perf events that sample a thread, and reads their rings.
#pragma once

#include "../format/channel.h"
#include "../unwind/unwinder.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  uint64_t count, enabled_ns, running_ns;
} SondeCounterReading;

// How each PERF_RECORD_SAMPLE begins.
typedef struct {
  struct perf_event_header header;
  uint64_t id, time_ns;
  SondeCounterReading reading;
} SondePerfSample;

// The event starts disabled. It leaves the kernel out: a signal raised in there would cut a
// system call short.
struct perf_event_attr sonde_perf_event_describe(const SondeCounter *counter);

// A period that lies 1 to 4% from the round number that was asked for, which may also be the
// program's. `random` chooses it.
static inline uint64_t sonde_vary_period(uint64_t asked_ns, uint64_t random) {
  uint64_t change_ns = asked_ns / 100 + random / 2 % (asked_ns / 32);
  return random % 2 ? asked_ns + change_ns : asked_ns - change_ns;
}

// Without `ulimit -l`, a user may lock about half a megabyte for each processor, for all rings.
bool sonde_perf_rings_have_room(void);

// Has each sample hold the registers, and that much of the top of the stack.
void sonde_perf_event_add_stack(struct perf_event_attr *attributes, uint32_t copy_bytes);

// `tid` is 0 for the calling thread.
static inline int sonde_perf_event_open(struct perf_event_attr *attributes, pid_t tid) {
  return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static inline SondeCounter sonde_perf_event_task_clock(uint64_t period_ns) {
  return (SondeCounter){
      .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .period = period_ns};
}

// Copies from the ring, around its end if need be.
void sonde_perf_ring_read(const struct perf_event_mmap_page *page, uint64_t at, void *into,
                          size_t bytes);

// The count between two readings. Where the event had to share the hardware, it is scaled up and
// `is_scaled` is set.
uint64_t sonde_counter_measure(const SondeCounter *counter, SondeCounterReading from,
                               SondeCounterReading to, bool *is_scaled);

typedef struct {
  SondeMemory stack;
  bool is_cut;              // A read has wanted more of the stack than was copied.
  SondeRegisters registers; // None is known for a thread of another word size.
} SondeStackCopy;

// For a whole record with a stack, to which the result points.
void sonde_perf_sample_read_stack(const SondePerfSample *sample, SondeStackCopy *copy);
