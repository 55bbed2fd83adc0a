#include "block-file.h"

#include "descriptor-limit.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct SondeBlockFile {
  char *path;
  int fd; // Or -1.
  gboolean exists;
  int lasting_failure; // What was taken to be written has been lost.
  guint64 written_bytes, unpacked_bytes;
  GString *unwritten;
  ZSTD_CCtx *compressor;
};

SondeBlockFile *sonde_block_file_new(char *path, const SondeMeasurementHeader *header,
                                     ZSTD_CCtx *compressor) {
  SondeBlockFile *self = g_new(SondeBlockFile, 1);
  *self = (SondeBlockFile){.path = path,
                           .fd = -1,
                           .unwritten = g_string_new_len((const char *)header, sizeof *header),
                           .compressor = compressor};
  return self;
}

static void close_descriptor(SondeBlockFile *self) {
  if (self->fd >= 0 && close(self->fd) != 0 && !self->lasting_failure)
    self->lasting_failure = errno;
  self->fd = -1;
}

void sonde_block_file_free(SondeBlockFile *self) {
  close_descriptor(self);
  g_free(self->path);
  g_string_free(self->unwritten, TRUE);
  g_free(self);
}

static void add_padding(SondeBlockFile *self, guint32 bytes) {
  const guint32 head[] = {GUINT32_TO_LE(ZSTD_MAGIC_SKIPPABLE_START), GUINT32_TO_LE(bytes)};
  gsize start = g_string_append_len(self->unwritten, (const char *)head, sizeof head)->len;
  memset(g_string_set_size(self->unwritten, start + bytes)->str + start, 0, bytes);
}

void sonde_block_file_add(SondeBlockFile *self, const GString *block) {
  gsize room = ZSTD_compressBound(block->len);
  g_autofree char *frame = g_malloc(room);
  ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_checksumFlag, TRUE);
  gsize bytes = ZSTD_compress2(self->compressor, frame, room, block->str, block->len);
  if (ZSTD_isError(bytes))
    self->lasting_failure = ENOMEM;
  if (self->lasting_failure)
    return;
  self->unpacked_bytes += block->len;
  guint64 stored_bytes = self->written_bytes + self->unwritten->len + bytes;
  guint64 least_bytes = self->unpacked_bytes / SONDE_MAX_COMPRESSION;
  if (stored_bytes < least_bytes)
    add_padding(self, least_bytes - stored_bytes);
  g_string_append_len(self->unwritten, frame, (gssize)bytes);
}

static int append_unwritten(const SondeBlockFile *self) {
  for (gsize done = 0; done < self->unwritten->len;) {
    gssize bytes = pwrite(self->fd, self->unwritten->str + done, self->unwritten->len - done,
                          (off_t)(self->written_bytes + done));
    if (bytes >= 0)
      done += bytes;
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

int sonde_block_file_write(SondeBlockFile *self) {
  if (self->lasting_failure || !self->unwritten->len)
    return self->lasting_failure;
  if (self->fd < 0)
    self->fd = open(self->path, O_WRONLY | O_CLOEXEC | (self->exists ? 0 : O_CREAT | O_EXCL), 0666);
  if (self->fd < 0)
    return errno;
  self->exists = TRUE;
  int failure = append_unwritten(self);
  if (!failure) {
    self->written_bytes += self->unwritten->len;
    g_string_truncate(self->unwritten, 0);
  } else if (ftruncate(self->fd, (off_t)self->written_bytes) != 0) {
    g_debug("%s keeps half a block, which readers skip", self->path);
  }
  if (!sonde_descriptor_may_stay_open(self->fd))
    close_descriptor(self);
  return failure ? failure : self->lasting_failure;
}

int sonde_block_file_close(SondeBlockFile *self) {
  int failure = sonde_block_file_write(self);
  close_descriptor(self);
  return failure ? failure : self->lasting_failure;
}

gsize sonde_block_file_get_unwritten_bytes(const SondeBlockFile *self) {
  return self->unwritten->len;
}

const char *sonde_block_file_get_path(const SondeBlockFile *self) {
  return self->path;
}
