// mlockall counts every mapping against the limit, and this library's would pass the usual one. So
// the program's own are locked one by one.
#include "counting/map.h"
#include "loader.h"
#include "own-memory.h"
#include "rules-module.h"
#include "system-call.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  uint64_t start, end;
} Range;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker defines both.
__attribute__((visibility("hidden"))) extern const char __ehdr_start[], _end[];

// Keeps the lowest range that ends above `address`.
static void consider(Range *lowest, uint64_t address, uint64_t start, uint64_t bytes) {
  uint64_t page_bytes = getpagesize(), end = (start + bytes + page_bytes - 1) & -page_bytes;
  if (end > address && start < lowest->start)
    *lowest = (Range){start, end};
}

static Range find_own_range(uint64_t address) {
  Range lowest = {UINT64_MAX, UINT64_MAX};
  consider(&lowest, address, (uint64_t)__ehdr_start, _end - __ehdr_start);
  if (sonde_process.channel)
    consider(&lowest, address, (uint64_t)sonde_process.channel,
             sonde_channel_measure(sonde_process.capacity));
  for (const SondeThread *thread = sonde_threads_get_first(); thread; thread = thread->next)
    consider(&lowest, address, (uint64_t)thread - getpagesize(), getpagesize() + sizeof *thread);
  SondeMemory memory = sonde_own_memory_open();
  SondeImage image;
  for (const struct link_map *map = NULL; (map = sonde_rules_next_module(map));)
    if (sonde_image_read(&image, &memory, map->l_addr))
      consider(&lowest, address, image.start, image.end - image.start);
  return lowest;
}

// Only the limit counts as a failure, and not a page that cannot be read.
static bool lock_range(Range range, int flags) {
  long start = (long)range.start, bytes = (long)(range.end - range.start);
  if (syscall(SYS_mlock2, start, bytes, MLOCK_ONFAULT) != 0)
    return false;
  if (!(flags & MCL_ONFAULT))
    syscall(SYS_mlock, start, bytes);
  return true;
}

// The kernel joins neighbouring mappings, so one may be partly the program's.
static bool lock_mapping(Range mapping, int flags) {
  for (uint64_t at = mapping.start; at < mapping.end;) {
    Range own = find_own_range(at);
    if (own.start > at &&
        !lock_range((Range){at, own.start < mapping.end ? own.start : mapping.end}, flags))
      return false;
    at = own.end;
  }
  return true;
}

// With strtoull, a library built on glibc 2.38 or later would need that version too.
static uint64_t parse_address(char *text, char **rest) {
  uint64_t address = 0;
  for (*rest = text; **rest != '-' && **rest > ' '; ++*rest)
    address = address * 16 + (**rest <= '9' ? **rest - '0' : **rest - 'a' + 10);
  return address;
}

static bool lock_mappings(FILE *list, int flags) {
  char *line = NULL;
  bool is_locked = true;
  for (size_t room = 0; is_locked && getline(&line, &room, list) > 0;) {
    char *rest;
    uint64_t start = parse_address(line, &rest), end = parse_address(rest + 1, &rest);
    // The kernel's own pages take no lock.
    is_locked = strstr(line, " [v") || strstr(line, "[perf_event]") ||
                lock_mapping((Range){start, end}, flags);
  }
  free(line);
  return is_locked;
}

SONDE_EXPORT int mlockall(int flags) {
  int program_errno = errno;
  bool is_valid = !(flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT));
  FILE *list = is_valid && flags & MCL_CURRENT && sonde_process_is_measured()
                   ? fopen("/proc/thread-self/maps", "re")
                   : NULL;
  if (list) {
    munlockall();
    bool is_locked = lock_mappings(list, flags);
    int cause = errno;
    fclose(list);
    errno = is_locked ? program_errno : cause;
    if (!is_locked) {
      munlockall();
      return -1;
    }
    flags = flags & MCL_FUTURE ? flags & ~MCL_CURRENT : 0;
  }
  sonde_new_pages_are_locked = flags & MCL_FUTURE;
  return list && !flags ? 0 : (int)sonde_system_call(SYS_mlockall, flags, 0, 0, 0);
}
