// A file of compressed blocks after a header. What cannot be written now, as on a full disk, waits
// in memory for the next try, and the file keeps whole blocks only.
#pragma once

#include "measurement.h"

#include <zstd.h>

typedef struct SondeBlockFile SondeBlockFile;

// Takes `path`, which must not exist. Files on one thread may share `compressor`.
SondeBlockFile *sonde_block_file_new(char *path, const SondeMeasurementHeader *header,
                                     ZSTD_CCtx *compressor);
void sonde_block_file_free(SondeBlockFile *file);

// Pads the file where it would unpack to more than a reader takes.
void sonde_block_file_add(SondeBlockFile *file, const GString *block);

// These two give an errno value, or 0 if all is written. Only after the second does NFS show the
// file to other hosts, or report a full quota.
int sonde_block_file_write(SondeBlockFile *file);
int sonde_block_file_close(SondeBlockFile *file);

gsize sonde_block_file_get_unwritten_bytes(const SondeBlockFile *file);
const char *sonde_block_file_get_path(const SondeBlockFile *file);
