// A database file that is being written. The first failure sticks, and closing reports it.
#pragma once

#include "format.h"

#include <stdio.h>

typedef struct {
  FILE *stream;
  char *path;
  guint64 size;
  int failure; // An errno value.
} SondeOutputFile;

// Makes missing folders, and replaces a file of that name. Clear the file whether this fails or
// not.
gboolean sonde_output_file_open(SondeOutputFile *file, const char *folder, const char *name,
                                GError **error);
gboolean sonde_output_file_close(SondeOutputFile *file, GError **error);
void sonde_output_file_clear(SondeOutputFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeOutputFile, sonde_output_file_clear)

// These return the offset of what they wrote. `align` pads to 8 bytes and returns the new end.
guint64 sonde_output_file_write(SondeOutputFile *file, const void *data, gsize bytes);
guint64 sonde_output_file_write_string(SondeOutputFile *file, const char *text);
guint64 sonde_output_file_align(SondeOutputFile *file);

// Appends the bytes from `start` up to `end` of another file. Fails only where that cannot be read.
gboolean sonde_output_file_copy(SondeOutputFile *file, const char *path, guint64 start, guint64 end,
                                GError **error);

void sonde_output_file_read_back(SondeOutputFile *file, guint64 at, void *data, gsize bytes);

// Opens a v4 file and leaves room for the table of its sections.
gboolean sonde_output_file_begin_v4(SondeOutputFile *file, const char *folder,
                                    const V4FileType *type, guint n_sections, GError **error);

// Enters all that was written since `start` into the table of sections.
void sonde_output_file_end_section(SondeOutputFile *file, guint section, guint64 start);

// Writes a section that is one list of records.
void sonde_output_file_write_list(SondeOutputFile *file, guint section, const void *records,
                                  guint32 count, guint8 stride);

// Writes the footer and closes the file.
gboolean sonde_output_file_end_v4(SondeOutputFile *file, const V4FileType *type, GError **error);
