// Preloaded, this makes the machine seem to have counters, on two types of core: processor 0 and
// processor 1. Every generic event counts nanoseconds. HYBRID_UNITS is the folder of its units.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum { EFFICIENT_UNIT = 10 };

static const char *redirect(const char *path, char moved[PATH_MAX]) {
  static const char units[] = "/sys/bus/event_source/devices";
  if (strncmp(path, units, strlen(units)) != 0)
    return path;
  snprintf(moved, PATH_MAX, "%s%s", getenv("HYBRID_UNITS"), path + strlen(units));
  return moved;
}

DIR *opendir(const char *path) {
  return NEXT(opendir)(redirect(path, (char[PATH_MAX]){0}));
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int);
  va_end(rest);
  return NEXT(open64)(redirect(path, (char[PATH_MAX]){0}), flags, mode);
}

long syscall(long number, ...) {
  static __typeof__(&syscall) next;
  if (!next)
    next = NEXT(syscall);
  va_list rest;
  va_start(rest, number);
  long a = va_arg(rest, long), b = va_arg(rest, long), c = va_arg(rest, long);
  long d = va_arg(rest, long), e = va_arg(rest, long), f = va_arg(rest, long);
  va_end(rest);
  if (number != SYS_perf_event_open || ((struct perf_event_attr *)a)->type != PERF_TYPE_HARDWARE)
    return next(number, a, b, c, d, e, f);
  struct perf_event_attr clock = *(struct perf_event_attr *)a;
  long processor = clock.config >> 32 == EFFICIENT_UNIT;
  clock.type = PERF_TYPE_SOFTWARE;
  clock.config = PERF_COUNT_SW_TASK_CLOCK;
  return next(number, &clock, b, processor, d, e);
}
