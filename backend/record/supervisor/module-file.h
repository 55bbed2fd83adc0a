// The file of a module that another process has loaded. It stands in for memory that is gone, and
// gives the index of the unwind tables where the linker has made none.
#pragma once

#include "../unwind/image.h"

#include <glib.h>

typedef struct SondeModuleFile SondeModuleFile;

// NULL unless the file at `path` is the one that `image` was loaded from.
SondeModuleFile *sonde_module_file_open(const char *path, const SondeImage *image);
void sonde_module_file_free(SondeModuleFile *file);

// Reads what was loaded at `address`, up to the end of its segment. Returns the number of bytes.
gsize sonde_module_file_read(const SondeModuleFile *file, guint64 address, void *into, gsize room);

// What .eh_frame_hdr would hold, with addresses counted from the start of the image.
GBytes *sonde_module_file_dup_unwind_table(const SondeModuleFile *file);
