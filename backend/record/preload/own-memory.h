// Signal-safe. Windows onto the memory of this process.
#pragma once

#include "thread.h"

// Asks the kernel about each page that it has not just read.
SondeMemory sonde_own_memory_open(void);

// Has the kernel read, so that another thread may unmap the memory at any moment. Keeps errno.
bool sonde_own_memory_copy(void *into, uint64_t address, size_t bytes);

typedef struct {
  SondeMemory base;
  uint8_t copy[512];
} SondeCopiedMemory;

// Reads everything that way.
SondeCopiedMemory sonde_own_memory_open_copied(void);

// Trusts a range that is known to be readable.
void sonde_own_memory_trust(SondeMemory *memory, uint64_t start, uint64_t end);

typedef struct {
  SondeMemory memory;
  const SondeThread *thread;
} SondeOwnStack;

// Reads the thread's own stack freely, and any other page by page.
SondeOwnStack sonde_own_stack_open(SondeThread *thread, uint64_t sp);
