// Files that are read or written again and again stay open only while descriptors are plenty.
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

// A new descriptor is the lowest free one, so its number tells how many are in use.
static inline bool sonde_descriptor_may_stay_open(int fd) {
  struct rlimit limit;
  return fd >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)fd < limit.rlim_cur / 2;
}
