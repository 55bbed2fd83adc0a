// Signal-safe.
#include "counter.h"

#include "signals.h"

#include <fcntl.h>
#include <sys/mman.h>

static size_t choose_ring_bytes(const SondeCounter *counter) {
  enum { SMALL = 64 << 10, LARGE = 256 << 10 };
  if (!sonde_counter_copies_stacks(counter))
    return 0;
  return sonde_perf_rings_have_room() ? LARGE : SMALL;
}

// A page that describes the ring comes before it.
static struct perf_event_mmap_page *map_ring(int fd, size_t bytes) {
  size_t page_bytes = getpagesize();
  do {
    void *page = mmap(NULL, page_bytes + (bytes > page_bytes ? bytes : page_bytes),
                      PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page != MAP_FAILED)
      return page;
  } while ((bytes /= 2) > SONDE_COUNTER_RECORD_BYTES);
  return NULL;
}

static bool signal_at_overflow(int fd, pid_t tid) {
  return syscall(SYS_fcntl, fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
         syscall(SYS_fcntl, fd, F_SETSIG, SONDE_SIGNAL) == 0 &&
         syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0;
}

bool sonde_counter_start(SondeRunningCounter *running, const SondeCounter *counter, pid_t tid,
                         uint32_t most_overflows) {
  *running = (SondeRunningCounter){.counter = *counter};
  struct perf_event_attr attributes = sonde_perf_event_describe(counter);
  if (sonde_counter_copies_stacks(counter))
    sonde_perf_event_add_stack(&attributes, SONDE_COUNTER_COPY_BYTES);
  int fd = sonde_perf_event_open(&attributes, 0);
  if (fd < 0)
    return false;
  running->page = map_ring(fd, choose_ring_bytes(counter));
  if (!running->page || (!sonde_counter_copies_stacks(counter) && !signal_at_overflow(fd, tid)) ||
      syscall(SYS_ioctl, fd, most_overflows ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE,
              most_overflows) != 0)
    sonde_counter_stop(running);
  syscall(SYS_close, fd);
  return running->page != NULL;
}

void sonde_counter_stop(SondeRunningCounter *running) {
  struct perf_event_mmap_page *page = running->page;
  running->page = NULL;
  if (page)
    munmap(page, page->data_offset + page->data_size);
}

// Reads the start of the record at `at`, and returns where the next one is.
static uint64_t read_record(const struct perf_event_mmap_page *page, uint64_t at, uint64_t head,
                            SondePerfSample *start) {
  sonde_perf_ring_read(page, at, start, sizeof *start);
  return start->header.size ? at + start->header.size : head;
}

// The count of lost samples shows only in the next one, which is no typical one: it tends to follow
// a lull. So then all share alike.
__attribute__((noinline)) static void visit_copies(const SondeRunningCounter *running,
                                                   uint64_t head, SondeCounterProgress left,
                                                   SondeCopyVisit *visit, void *data) {
  union {
    SondePerfSample sample;
    char bytes[SONDE_COUNTER_RECORD_BYTES];
  } record;
  SondeCounterReading last = running->last;
  for (uint64_t at = running->page->data_tail, next; at < head && left.n_overflows; at = next) {
    next = read_record(running->page, at, head, &record.sample);
    if (record.sample.header.type != PERF_RECORD_SAMPLE || next - at > sizeof record)
      continue;
    sonde_perf_ring_read(running->page, at, &record, next - at);
    uint64_t count = left.n_lost ? left.count / left.n_overflows
                                 : sonde_counter_measure(&running->counter, last,
                                                         record.sample.reading, &(bool){false});
    last = record.sample.reading;
    left.count -= left.n_lost ? count : 0;
    left.n_overflows--;
    SondeStackCopy copy;
    sonde_perf_sample_read_stack(&record.sample, &copy);
    visit(data, &copy, count);
  }
}

SondeCounterProgress sonde_counter_drain(SondeRunningCounter *running, SondeCopyVisit *visit,
                                         void *data) {
  struct perf_event_mmap_page *page = running->page;
  SondeCounterProgress progress = {0};
  if (!page)
    return progress;
  SondeCounterReading now = running->last;
  uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
  progress.was_full = head - page->data_tail + 2 * sizeof(SondePerfSample) > page->data_size;
  for (uint64_t at = page->data_tail; at < head;) {
    SondePerfSample record;
    at = read_record(page, at, head, &record);
    if (record.header.type == PERF_RECORD_SAMPLE) {
      now = record.reading;
      progress.n_overflows++;
    } else if (record.header.type == PERF_RECORD_LOST) {
      progress.n_lost += record.time_ns; // This record has its count in that place.
    }
  }
  bool is_scaled;
  progress.count = sonde_counter_measure(&running->counter, running->last, now, &is_scaled);
  if (is_scaled)
    sonde_process.channel->multiplexed_samples++;
  if (sonde_counter_copies_stacks(&running->counter))
    visit_copies(running, head, progress, visit, data);
  __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
  running->last = now;
  return progress;
}
