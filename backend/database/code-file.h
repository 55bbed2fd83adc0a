// sonde/code: the machine code of the functions that were sampled, and its source lines, so that a
// run shows its instructions without the program.
#pragma once

#include <glib.h>

typedef struct {
  guint64 address; // From here to the next row's.
  guint32 file;    // An index into the code file's paths.
  guint32 line;    // 0 where there is none.
} SondeCodeLine;

// One contiguous part of a function.
typedef struct {
  const char *module;
  guint64 entry; // The parts of one function agree in this.
  guint64 address;
  guint16 elf_machine;
  const guint8 *bytes;
  gsize n_bytes;
  const SondeCodeLine *lines; // By rising address.
  gsize n_lines;
} SondeCodePart;

typedef struct SondeCodeWriter SondeCodeWriter;

SondeCodeWriter *sonde_code_writer_new(void);
void sonde_code_writer_free(SondeCodeWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCodeWriter, sonde_code_writer_free)

guint32 sonde_code_writer_add_path(SondeCodeWriter *writer, const char *path);
void sonde_code_writer_add_part(SondeCodeWriter *writer, const SondeCodePart *part);
gboolean sonde_code_writer_save(SondeCodeWriter *writer, const char *folder, GError **error);

typedef struct {
  GVariant *stored;
  GArray *parts; // SondeCodePart
  GPtrArray *paths;
} SondeCodeFile;

// A run without the file has no parts.
SondeCodeFile *sonde_code_file_load(const char *folder);
void sonde_code_file_free(SondeCodeFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeCodeFile, sonde_code_file_free)
