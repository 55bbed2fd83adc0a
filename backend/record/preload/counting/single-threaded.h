// Signal-safe. Whether the process has never had a second thread.
#pragma once

#include <stdbool.h>

__attribute__((weak)) extern char sonde_libc_single_threaded __asm__("__libc_single_threaded");

// The C library tells from glibc 2.32 on.
static inline bool sonde_knows_of_all_threads(void) {
  return &sonde_libc_single_threaded;
}

// False where it does not.
static inline bool sonde_is_single_threaded(void) {
  return sonde_knows_of_all_threads() && sonde_libc_single_threaded;
}
