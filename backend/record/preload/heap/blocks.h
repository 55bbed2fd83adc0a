// The program's live blocks, each with its size and the account that allocated it. They are kept
// beside the allocator and not in its blocks, so any allocator will do.
#pragma once

#include "../counting/call.h"

typedef struct {
  uint64_t bytes : 40, account : 24;
} SondeBlock;

void sonde_blocks_add(const void *address, SondeBlock block);

// Call it before the allocator may give the address out again. All zero for an unknown block.
SondeBlock sonde_blocks_remove(const void *address);

// False where the program's executable has an allocator of its own, which comes before ours.
bool sonde_heap_is_wrapped(void);
