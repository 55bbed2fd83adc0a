// Signal-safe. What the program headers of a loaded module say about it.
#pragma once

#include "memory.h"

enum { SONDE_MAX_BUILD_ID_BYTES = 32 };

typedef struct {
  uint64_t start, end;
  uint64_t first_segment_end, code_end;
  uint64_t bias;         // An address in the process, less the same address in the file.
  uint64_t unwind_table; // The address of .eh_frame_hdr, or 0.
  uint64_t table_base;   // What its offsets count from.
  uint64_t tables_start, tables_end; // The segment that holds it.
  uint64_t build_id_address;
  uint64_t build_id_bytes;
  uint8_t build_id[SONDE_MAX_BUILD_ID_BYTES];
} SondeImage;

// `header` is the address of the module's ELF header.
bool sonde_image_read(SondeImage *image, SondeMemory *memory, uint64_t header);

// The kernel leaves a gap after the code of the loader and of the program, which others may fill.
static inline bool sonde_image_holds_code(const SondeImage *image, uint64_t address) {
  return address >= image->start && address < image->code_end;
}

// Whether the build id is still in its place. True for an image that has none.
bool sonde_image_has_its_build_id(const SondeImage *image, SondeMemory *memory);
