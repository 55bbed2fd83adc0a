// One memory-mapped database file, in which every access is checked against the file's size.
#pragma once

#include "format.h"

typedef struct {
  GMappedFile *map;
  const guint8 *bytes;
  guint64 size;
  char *path;
} SondeMappedFile;

// Checks the header and the footer. Clear the file whether this fails or not.
gboolean sonde_mapped_file_open(SondeMappedFile *file, const char *folder, const V4FileType *type,
                                GError **error);
void sonde_mapped_file_clear(SondeMappedFile *file);

// These return NULL where the file does not hold what is asked for.
const void *sonde_mapped_file_get_array(const SondeMappedFile *file, guint64 at, guint64 count,
                                        guint64 stride, gsize least_stride);
const void *sonde_mapped_file_get_section(const SondeMappedFile *file, guint index, gsize bytes);
const char *sonde_mapped_file_get_string(const SondeMappedFile *file, guint64 at);

#define sonde_mapped_file_get(file, Type, at)                                                      \
  ((const Type *)sonde_mapped_file_get_array(file, at, 1, sizeof(Type), sizeof(Type)))

static inline const void *sonde_array_element(const void *array, guint64 index, guint64 stride) {
  return (const guint8 *)array + index * stride;
}

// These return FALSE. `part` is a translated noun phrase.
gboolean sonde_mapped_file_set_damaged(const SondeMappedFile *file, const char *part,
                                       GError **error);
gboolean sonde_set_damaged(const char *path, GError **error);
gboolean sonde_set_prerelease(const char *path, GError **error);
