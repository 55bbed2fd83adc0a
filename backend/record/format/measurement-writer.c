#include "measurement-writer.h"

#include "file-error.h"
#include "interner.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

typedef struct {
  guint32 parent, module;
  guint64 module_offset;
} NodeKey;

struct SondeMeasurementWriter {
  char *path;
  int fd;
  off_t whole_bytes;
  int failure; // An errno value.
  ZSTD_CCtx *compressor;
  GString *block;
  GHashTable *module_ids;
  SondeInterner *nodes;
  GArray *threads;             // SondeSampleBase
  gint64 tally_ns, tally_node; // Of the last.
};

static void append_to_file(SondeMeasurementWriter *self, const char *data, gsize bytes) {
  for (gsize done = 0; done < bytes && !self->failure;) {
    gssize written = write(self->fd, data + done, bytes - done);
    if (written >= 0)
      done += written;
    else if (errno != EINTR)
      self->failure = errno;
  }
  if (!self->failure)
    self->whole_bytes += (off_t)bytes;
  else if (ftruncate(self->fd, self->whole_bytes) != 0)
    g_debug("%s keeps half a block, which readers skip", self->path);
}

SondeMeasurementWriter *sonde_measurement_writer_new(const char *folder, const char *stem,
                                                     ZSTD_CCtx *compressor, GError **error) {
  g_autofree char *path = g_strconcat(folder, "/", stem, "-XXXXXX" SONDE_MEASUREMENT_SUFFIX, NULL);
  int fd = g_mkstemp_full(path, O_WRONLY | O_APPEND | O_CLOEXEC, 0666);
  if (fd < 0) {
    sonde_set_file_error(error, _("Cannot write to “%s”: %s"), folder);
    return NULL;
  }
  SondeMeasurementWriter *self = g_new0(SondeMeasurementWriter, 1);
  self->path = g_steal_pointer(&path);
  self->fd = fd;
  self->compressor = compressor;
  self->block = g_string_new(NULL);
  self->module_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->nodes = sonde_interner_new(sizeof(NodeKey));
  sonde_interner_add(self->nodes, &(NodeKey){G_MAXUINT32, 0, 0});
  self->threads = g_array_new(FALSE, FALSE, sizeof(SondeSampleBase));
  SondeMeasurementHeader header = {SONDE_MEASUREMENT_MAGIC, SONDE_MEASUREMENT_VERSION};
  append_to_file(self, (const char *)&header, sizeof header);
  return self;
}

void sonde_measurement_writer_free(SondeMeasurementWriter *self) {
  if (self->fd >= 0)
    close(self->fd);
  g_free(self->path);
  g_string_free(self->block, TRUE);
  g_hash_table_unref(self->module_ids);
  sonde_interner_free(self->nodes);
  g_array_unref(self->threads);
  g_free(self);
}

static void write_block(SondeMeasurementWriter *self) {
  gsize room = ZSTD_compressBound(self->block->len);
  g_autofree char *frame = g_malloc(room);
  ZSTD_CCtx_setParameter(self->compressor, ZSTD_c_checksumFlag, TRUE);
  gsize bytes = ZSTD_compress2(self->compressor, frame, room, self->block->str, self->block->len);
  if (ZSTD_isError(bytes))
    self->failure = ENOMEM;
  else
    append_to_file(self, frame, bytes);
  g_string_truncate(self->block, 0);
}

gboolean sonde_measurement_writer_flush(SondeMeasurementWriter *self, GError **error) {
  if (self->block->len)
    write_block(self);
  errno = self->failure;
  return !self->failure || sonde_set_file_error(error, _("Cannot write “%s”: %s"), self->path);
}

gboolean sonde_measurement_writer_close(SondeMeasurementWriter *self, GError **error) {
  sonde_measurement_writer_flush(self, NULL);
  if (close(self->fd) != 0 && !self->failure)
    self->failure = errno;
  self->fd = -1;
  return sonde_measurement_writer_flush(self, error);
}

const char *sonde_measurement_writer_get_path(const SondeMeasurementWriter *self) {
  return self->path;
}

static void put(SondeMeasurementWriter *self, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    g_string_append_c(self->block, (char)(number | 0x80));
  g_string_append_c(self->block, (char)number);
}

static void put_difference(SondeMeasurementWriter *self, gint64 number, gint64 *base) {
  gint64 difference = number - *base;
  put(self, (guint64)difference << 1 ^ (guint64)(difference >> 63));
  *base = number;
}

static void put_string(SondeMeasurementWriter *self, const char *text) {
  g_string_append_len(self->block, text, (gssize)strnlen(text, SONDE_MAX_BLOCK_BYTES / 8));
  g_string_append_c(self->block, 0);
}

static void begin_record(SondeMeasurementWriter *self, guint type) {
  if (self->block->len > SONDE_MAX_BLOCK_BYTES / 2)
    write_block(self);
  put(self, type);
}

void sonde_measurement_writer_set_fact(SondeMeasurementWriter *self, const char *key,
                                       const char *value) {
  begin_record(self, SONDE_RECORD_FACT);
  put_string(self, key);
  put_string(self, value);
}

void sonde_measurement_writer_set_number(SondeMeasurementWriter *self, const char *key,
                                         gint64 value) {
  char text[24];
  g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, value);
  sonde_measurement_writer_set_fact(self, key, text);
}

void sonde_measurement_writer_add_metric(SondeMeasurementWriter *self,
                                         const SondeMeasuredMetric *metric) {
  begin_record(self, SONDE_RECORD_METRIC);
  put_string(self, metric->name);
  put_string(self, metric->unit);
  put(self, metric->resolution);
  put(self, metric->role);
}

guint32 sonde_measurement_writer_add_module(SondeMeasurementWriter *self,
                                            const SondeMeasuredModule *module) {
  g_autofree char *key = sonde_measured_module_dup_key(module);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(self->module_ids, key));
  if (id)
    return id;
  id = g_hash_table_size(self->module_ids) + 1;
  g_hash_table_insert(self->module_ids, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  begin_record(self, SONDE_RECORD_MODULE);
  put(self, module->kind);
  put_string(self, module->path);
  put_string(self, module->build_id);
  put(self, module->bytes);
  put(self, module->modified_ns);
  return id;
}

guint32 sonde_measurement_writer_add_node(SondeMeasurementWriter *self, guint32 parent,
                                          guint32 module, guint64 module_offset) {
  guint32 count = sonde_interner_get_count(self->nodes);
  guint32 id = sonde_interner_add(self->nodes, &(NodeKey){parent, module, module_offset});
  if (id == count) {
    begin_record(self, SONDE_RECORD_NODE);
    put(self, id - parent);
    put(self, module);
    put(self, module_offset);
  }
  return id;
}

guint32 sonde_measurement_writer_add_thread(SondeMeasurementWriter *self, guint32 tid,
                                            guint64 time_ns) {
  SondeSampleBase base = {.time_us = (gint64)(time_ns / 1000)};
  g_array_append_val(self->threads, base);
  begin_record(self, SONDE_RECORD_THREAD);
  put(self, tid);
  put(self, base.time_us);
  return self->threads->len - 1;
}

void sonde_measurement_writer_end_thread(SondeMeasurementWriter *self, guint32 thread,
                                         guint64 time_ns) {
  begin_record(self, SONDE_RECORD_THREAD_END);
  put(self, thread);
  put(self, time_ns / 1000);
}

void sonde_measurement_writer_add_sample(SondeMeasurementWriter *self, guint32 thread,
                                         guint32 metric, guint64 time_ns, guint64 weight,
                                         guint32 node) {
  SondeSampleBase *base = &g_array_index(self->threads, SondeSampleBase, thread);
  gint64 time_us = (gint64)(time_ns / 1000);
  begin_record(self, SONDE_RECORD_FIRST_SAMPLE + metric);
  put(self, thread);
  put_difference(self, time_us - base->time_us, &base->interval_us);
  put_difference(self, (gint64)weight, &base->weight);
  put_difference(self, node, &base->node);
  base->time_us = time_us;
}

static void put_tally(SondeMeasurementWriter *self, guint32 thread, const SondeTally *tally) {
  guint64 to_ns = MIN(tally->to_ns, SONDE_MAX_MEASURED_NS), from_ns = MIN(tally->from_ns, to_ns);
  put(self, tally->kind);
  put(self, thread);
  put_difference(self, tally->place, &self->tally_node);
  put(self, tally->subject);
  put(self, MIN(tally->size_class, SONDE_N_SIZE_CLASSES - 1));
  put_difference(self, (gint64)from_ns, &self->tally_ns);
  put(self, to_ns - from_ns);
  put(self, MIN(tally->amounts.calls, G_MAXINT64));
  put(self, tally->amounts.transfers);
  put(self, MIN(tally->amounts.bytes, G_MAXINT64));
  put(self, MIN(tally->amounts.ns, SONDE_MAX_MEASURED_NS));
}

void sonde_measurement_writer_add_tally(SondeMeasurementWriter *self, guint32 thread,
                                        const SondeTally *tally) {
  begin_record(self, SONDE_RECORD_TALLY);
  put_tally(self, thread, tally);
}

void sonde_measurement_writer_add_gpu_operation(SondeMeasurementWriter *self, SondeGpuStream stream,
                                                guint32 thread, const SondeTally *tally) {
  begin_record(self, SONDE_RECORD_GPU_OPERATION);
  put(self, stream.device);
  put(self, stream.id);
  put_tally(self, thread, tally);
}
