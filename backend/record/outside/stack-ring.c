#include "stack-ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

// A sample takes the room of a whole copy, however little of the stack is in use.
enum { COPY_BYTES = (32 << 10) - 512, MOST_RING_BYTES = 512 << 10, LEAST_RING_BYTES = 128 << 10 };

typedef struct {
  int fd;
  guint64 id;
  SondeCounter counter;
  SondeCounterReading last;
} Event;

struct SondeStackRing {
  struct perf_event_mmap_page *page;
  gsize mapped_bytes;
  guint64 tail; // The kernel learns it one sample late, as the caller still reads that one.
  gboolean sees_kernel;
  SondeRingLosses *losses;
  guint n_events;
  Event events[SONDE_EVENT_FIRST_COUNTER + SONDE_MAX_COUNTERS];
};

enum { IN_USER_CODE = 1, IN_KERNEL = 2 };

// Before Linux 5.13 an event outlasts exec, until the next poll finds the new program.
static gboolean open_event(Event *event, pid_t tid, const SondeCounter *counter, guint places) {
  enum { REMOVE_ON_EXEC_BIT = 36 }; // Among the flags, which older headers do not name.
  struct perf_event_attr attributes = sonde_perf_event_describe(counter);
  sonde_perf_event_add_stack(&attributes, COPY_BYTES);
  attributes.exclude_kernel = !(places & IN_KERNEL);
  attributes.exclude_user = !(places & IN_USER_CODE);
  attributes.disabled = FALSE;
  struct perf_event_attr until_exec = attributes;
  G_STRUCT_MEMBER(guint8, &until_exec,
                  offsetof(struct perf_event_attr, read_format) + 8 + REMOVE_ON_EXEC_BIT / 8) |=
      1 << REMOVE_ON_EXEC_BIT % 8;
  event->counter = *counter;
  if ((event->fd = sonde_perf_event_open(&until_exec, tid)) < 0 && errno == EINVAL)
    event->fd = sonde_perf_event_open(&attributes, tid);
  return event->fd >= 0 && ioctl(event->fd, PERF_EVENT_IOC_ID, &event->id) == 0;
}

static gboolean map_ring(SondeStackRing *self) {
  for (gsize bytes = MOST_RING_BYTES / (sonde_perf_rings_have_room() ? 1 : 2);
       bytes >= LEAST_RING_BYTES; bytes /= 2) {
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
  if (!settings->has_perf_clock)
    return NULL;
  g_autofree SondeStackRing *self = g_new0(SondeStackRing, 1);
  SondeCounter clock =
      sonde_perf_event_task_clock(sonde_vary_period(settings->cpu_period_ns, g_random_int()));
  self->losses = losses;
  self->n_events = SONDE_EVENT_FIRST_COUNTER + settings->n_counters;
  self->sees_kernel = open_event(self->events, tid, &clock, IN_USER_CODE | IN_KERNEL);
  if ((!self->sees_kernel && !open_event(self->events, tid, &clock, IN_USER_CODE)) ||
      !map_ring(self)) {
    losses->failed_counters += errno == ESRCH ? 0 : settings->n_counters;
    return NULL;
  }
  for (guint i = 0; i < settings->n_counters; i++) {
    Event *event = &self->events[SONDE_EVENT_FIRST_COUNTER + i];
    losses->failed_counters += !open_event(event, tid, &settings->counters[i], IN_USER_CODE) ||
                               ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, self->events->fd) != 0;
  }
  return g_steal_pointer(&self);
}

SondeStackRing *sonde_stack_ring_new_for_kernel(pid_t tid, guint64 period_ns,
                                                SondeRingLosses *losses) {
  g_autofree SondeStackRing *self = g_new(SondeStackRing, 1);
  *self = (SondeStackRing){.sees_kernel = TRUE, .losses = losses, .n_events = 1};
  SondeCounter clock = sonde_perf_event_task_clock(period_ns);
  return open_event(self->events, tid, &clock, IN_KERNEL) && map_ring(self) ? g_steal_pointer(&self)
                                                                            : NULL;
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
  sonde_perf_ring_read(self->page, at, scratch, header->size);
  return (const void *)scratch;
}

static guint64 count_since_last(SondeStackRing *self, Event *event, SondeCounterReading reading) {
  bool is_scaled;
  guint64 count = sonde_counter_measure(&event->counter, event->last, reading, &is_scaled);
  event->last = reading;
  self->losses->multiplexed_samples += is_scaled;
  return count;
}

gboolean sonde_stack_ring_take(SondeStackRing *self, guint64 *scratch, SondeRingSample *sample) {
  *sample = (SondeRingSample){0};
  for (const struct perf_event_header *header; (header = take_record(self, scratch));) {
    if (header->type == PERF_RECORD_LOST) {
      self->losses->lost_samples += ((const guint64 *)(header + 1))[1]; // After an id.
      sample->follows_loss = TRUE;
    }
    const SondePerfSample *record = (const SondePerfSample *)header;
    for (guint i = 0; header->type == PERF_RECORD_SAMPLE && i < self->n_events; i++)
      if (self->events[i].id == record->id) {
        sample->event = i;
        sample->time_ns = record->time_ns;
        sample->count = count_since_last(self, &self->events[i], record->reading);
        sonde_perf_sample_read_stack(record, &sample->copy);
        return TRUE;
      }
  }
  return FALSE;
}
