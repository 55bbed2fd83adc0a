// Lists the code that a file's unwind tables describe. The linker does so in .eh_frame_hdr, but
// not for most static executables.
#pragma once

#include <glib.h>
#include <libelf.h>

// Addresses as the file counts them.
typedef struct {
  guint64 start, end;
  guint64 description; // Its entry in .eh_frame.
} SondeDescribedCode;

// A SondeDescribedCode each, in the order of their starts.
GArray *sonde_frame_index_read(Elf *elf);
