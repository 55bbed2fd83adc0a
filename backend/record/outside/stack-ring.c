#include "stack-ring.h"

#include "../perf-event.h"
#include "../unwind/arch.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

// A sample takes the room of a whole copy, however little of the stack is in use.
enum { COPY_BYTES = (32 << 10) - 512, MOST_RING_BYTES = 512 << 10, LEAST_RING_BYTES = 128 << 10 };

typedef struct {
  int fd;
  guint64 id;
  SondeCounterReading last;
} Event;

typedef struct {
  struct perf_event_header header;
  guint64 id, time_ns;
  SondeCounterReading reading;
  guint64 abi;
  guint64 registers[SONDE_N_REGISTERS + 1];
  guint64 room; // For the copy, which follows. After it comes the number of bytes in use.
} Record;

struct SondeStackRing {
  struct perf_event_mmap_page *page;
  gsize mapped_bytes;
  guint64 tail; // The kernel learns it one sample late, as the caller still reads that one.
  gboolean sees_kernel;
  SondeRingLosses *losses;
  guint n_events;
  Event events[SONDE_EVENT_FIRST_COUNTER + SONDE_MAX_COUNTERS];
};

static gboolean open_event(Event *event, pid_t tid, const SondeCounter *counter,
                           gboolean sees_kernel) {
  struct perf_event_attr attributes = sonde_perf_event_describe(counter);
  attributes.sample_type |=
      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = SONDE_PERF_REGISTERS;
  attributes.sample_stack_user = COPY_BYTES;
  attributes.exclude_kernel = !sees_kernel;
  attributes.disabled = FALSE;
  attributes.remove_on_exec = attributes.use_clockid = attributes.watermark = TRUE;
  attributes.clockid = CLOCK_MONOTONIC;
  attributes.wakeup_watermark = MOST_RING_BYTES; // Nobody waits for it.
  event->fd = (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return event->fd >= 0 && ioctl(event->fd, PERF_EVENT_IOC_ID, &event->id) == 0;
}

static gboolean map_ring(SondeStackRing *self) {
  for (gsize bytes = MOST_RING_BYTES; bytes >= LEAST_RING_BYTES; bytes /= 2) {
    self->mapped_bytes = getpagesize() + bytes;
    self->page =
        mmap(NULL, self->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, self->events->fd, 0);
    if (self->page != MAP_FAILED)
      return TRUE;
  }
  close(self->events->fd);
  errno = ENOMEM;
  return FALSE;
}

SondeStackRing *sonde_stack_ring_new(pid_t tid, const SondeSettings *settings,
                                     SondeRingLosses *losses) {
  g_autofree SondeStackRing *self = g_new0(SondeStackRing, 1);
  SondeCounter clock = sonde_perf_event_task_clock(settings->cpu_period_ns);
  self->losses = losses;
  self->n_events = SONDE_EVENT_FIRST_COUNTER + settings->n_counters;
  self->sees_kernel = open_event(self->events, tid, &clock, TRUE);
  if ((!self->sees_kernel && !open_event(self->events, tid, &clock, FALSE)) || !map_ring(self)) {
    losses->failed_counters += errno == ESRCH ? 0 : settings->n_counters;
    return NULL;
  }
  for (guint i = 0; i < settings->n_counters; i++) {
    Event *event = &self->events[SONDE_EVENT_FIRST_COUNTER + i];
    losses->failed_counters += !open_event(event, tid, &settings->counters[i], FALSE) ||
                               ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, self->events->fd) != 0;
  }
  return g_steal_pointer(&self);
}

void sonde_stack_ring_free(SondeStackRing *self) {
  munmap(self->page, self->mapped_bytes);
  for (guint i = 0; i < self->n_events; i++)
    if (self->events[i].fd >= 0)
      close(self->events[i].fd);
  g_free(self);
}

gboolean sonde_stack_ring_sees_kernel(const SondeStackRing *self) {
  return self->sees_kernel;
}

static const struct perf_event_header *take_record(SondeStackRing *self, guint64 *scratch) {
  __atomic_store_n(&self->page->data_tail, self->tail, __ATOMIC_RELEASE);
  if (self->tail == __atomic_load_n(&self->page->data_head, __ATOMIC_ACQUIRE))
    return NULL;
  const char *data = (const char *)self->page + self->page->data_offset;
  gsize at = self->tail % self->page->data_size, room = self->page->data_size - at;
  const struct perf_event_header *header = (const void *)(data + at);
  self->tail += header->size;
  if (header->size <= room)
    return header;
  memcpy(mempcpy(scratch, header, room), data, header->size - room);
  return (const void *)scratch;
}

// Neither the red zone nor a word that is no address shows the copy to be too short.
static bool note_cut(SondeMemory *stack, uint64_t address, size_t) {
  enum { RED_ZONE_BYTES = 128, LOWEST_STACK = 1 << 16 };
  ((SondeRingSample *)stack)->is_cut |=
      stack->start - address - 1 >= RED_ZONE_BYTES && address >= LOWEST_STACK && address >> 48 == 0;
  return false;
}

static guint64 count_since_last(SondeStackRing *self, Event *event, SondeCounterReading reading) {
  guint64 count = reading.count - event->last.count;
  guint64 enabled_ns = reading.enabled_ns - event->last.enabled_ns;
  guint64 running_ns = reading.running_ns - event->last.running_ns;
  event->last = reading;
  if (!running_ns || running_ns >= enabled_ns)
    return count;
  self->losses->multiplexed_samples++;
  return (guint64)((double)count * (double)enabled_ns / (double)running_ns);
}

static void read_thread_state(const Record *record, SondeRingSample *sample) {
  if (record->abi != PERF_SAMPLE_REGS_ABI_64)
    return;
  sample->registers.pc =
      sonde_arch_read_perf_registers(record->registers, sample->registers.values);
  sample->registers.known = (1ull << SONDE_N_REGISTERS) - 1;
  const guint8 *copy = (const guint8 *)(record + 1);
  sample->stack =
      (SondeMemory){sample->registers.values[SONDE_REGISTER_SP],
                    record->room ? *(const guint64 *)(copy + record->room) : 0, copy, note_cut};
}

gboolean sonde_stack_ring_take(SondeStackRing *self, guint64 *scratch, SondeRingSample *sample) {
  *sample = (SondeRingSample){0};
  for (const struct perf_event_header *header; (header = take_record(self, scratch));) {
    if (header->type == PERF_RECORD_LOST) {
      self->losses->lost_samples += ((const guint64 *)(header + 1))[1]; // After an id.
      sample->follows_loss = TRUE;
    }
    const Record *record = (const Record *)header;
    for (guint i = 0; header->type == PERF_RECORD_SAMPLE && i < self->n_events; i++)
      if (self->events[i].id == record->id) {
        sample->event = i;
        sample->time_ns = record->time_ns;
        sample->count = count_since_last(self, &self->events[i], record->reading);
        read_thread_state(record, sample);
        return TRUE;
      }
  }
  return FALSE;
}
