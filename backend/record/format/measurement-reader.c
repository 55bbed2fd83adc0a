#include "measurement-reader.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <zstd.h>
#include <zstd_errors.h>

typedef struct {
  const SondeMeasurementVisitor *visitor;
  gpointer data;
  const char *at, *end;
  gboolean damaged;
  gboolean is_too_large;
  guint32 n_metrics, n_modules, n_nodes, n_ended;
  GArray *threads; // SondeSampleBase
  gint64 tally_ns, tally_node;
  guint64 node_bytes;
} Reader;

#define VISIT(self, member, ...)                                                                   \
  if (!(self)->damaged && (self)->visitor->member)                                                 \
  (self)->visitor->member((self)->data, __VA_ARGS__)

static const guint64 max_time_us = SONDE_MAX_MEASURED_NS / 1000;

static guint64 get(Reader *self, guint64 most) {
  guint64 number = 0;
  for (int shift = 0; shift < 64 && self->at < self->end; shift += 7) {
    guint8 byte = *self->at++;
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80 && number <= most)
      return number;
    if (byte < 0x80)
      break;
  }
  self->damaged = TRUE;
  return 0;
}

static guint32 get_index(Reader *self, guint32 count) {
  self->damaged |= count == 0;
  return get(self, count - 1);
}

static void get_difference(Reader *self, gint64 *base) {
  guint64 code = get(self, G_MAXUINT64);
  *base = (gint64)((guint64)*base + (code >> 1 ^ -(code & 1)));
}

static const char *get_string(Reader *self) {
  const char *text = self->at, *nul = memchr(text, 0, self->end - text);
  self->damaged |= !nul;
  self->at = nul ? nul + 1 : self->end;
  return nul ? text : "";
}

static void read_fact(Reader *self) {
  const char *key = get_string(self), *value = get_string(self);
  VISIT(self, fact, key, value);
}

static void read_metric(Reader *self) {
  SondeMeasuredMetric metric;
  metric.name = get_string(self);
  metric.unit = get_string(self);
  metric.resolution = get(self, G_MAXINT64);
  metric.role = get(self, SONDE_ROLE_WAITING);
  self->damaged |= !metric.resolution || ++self->n_metrics > SONDE_MAX_MEASURED_METRICS ||
                   !g_utf8_validate(metric.name, -1, NULL) ||
                   !g_utf8_validate(metric.unit, -1, NULL);
  VISIT(self, metric, &metric);
}

static void read_module(Reader *self) {
  SondeMeasuredModule module;
  module.kind = get(self, SONDE_N_MODULE_KINDS - 1);
  module.path = get_string(self);
  module.build_id = get_string(self);
  module.bytes = get(self, G_MAXUINT64);
  module.modified_ns = get(self, G_MAXUINT64);
  self->n_modules++;
  VISIT(self, module, &module);
}

static void read_node(Reader *self) {
  const char *start = self->at - 1;
  guint32 id = ++self->n_nodes, distance = get(self, id), module = get(self, self->n_modules);
  guint64 module_offset = get(self, module ? G_MAXUINT64 : SONDE_N_MARKS - 1);
  self->node_bytes += self->at - start;
  self->damaged |= self->is_too_large |= id > SONDE_MAX_NODES;
  // Exactly the outermost frames are root marks.
  gboolean is_root = !module && module_offset <= SONDE_MARK_PARTIAL;
  self->damaged |= !distance || (!module && !module_offset) || is_root != (distance == id);
  VISIT(self, node, id - distance, module, module_offset);
}

static void read_thread(Reader *self) {
  guint32 tid = get(self, G_MAXUINT32);
  SondeSampleBase base = {.time_us = (gint64)get(self, max_time_us)};
  g_array_append_val(self->threads, base);
  self->damaged |= self->is_too_large |=
      self->threads->len > (guint64)self->n_ended + SONDE_MAX_LIVE_THREADS;
  VISIT(self, thread, tid, base.time_us * 1000);
}

static void read_thread_end(Reader *self) {
  guint32 thread = get_index(self, self->threads->len);
  guint64 time_us = get(self, max_time_us);
  self->n_ended++;
  VISIT(self, thread_end, thread, time_us * 1000);
}

static void read_sample(Reader *self, guint32 metric) {
  guint32 thread = get_index(self, self->threads->len);
  if (self->damaged)
    return;
  SondeSampleBase *base = &g_array_index(self->threads, SondeSampleBase, thread);
  get_difference(self, &base->interval_us);
  get_difference(self, &base->weight);
  get_difference(self, &base->node);
  base->time_us = (gint64)((guint64)base->time_us + (guint64)base->interval_us);
  self->damaged |= (guint64)base->time_us > max_time_us || (guint64)base->weight > max_time_us ||
                   base->node < 1 || base->node > self->n_nodes;
  VISIT(self, sample, thread, metric, base->time_us * 1000, base->weight, base->node);
}

static SondeTally get_tally(Reader *self, guint32 *thread) {
  SondeTally tally = {.kind = get_index(self, SONDE_N_TALLY_KINDS)};
  *thread = get_index(self, self->threads->len);
  get_difference(self, &self->tally_node);
  tally.place = self->tally_node;
  tally.subject = get(self, sonde_tally_is_io(tally.kind) ? self->n_modules : G_MAXUINT32);
  tally.size_class = get_index(self, SONDE_N_SIZE_CLASSES);
  get_difference(self, &self->tally_ns);
  tally.from_ns = self->tally_ns;
  tally.to_ns = tally.from_ns + get(self, SONDE_MAX_MEASURED_NS);
  tally.amounts.calls = get(self, G_MAXINT64);
  tally.amounts.transfers = get(self, G_MAXUINT64);
  tally.amounts.bytes = get(self, G_MAXINT64);
  tally.amounts.ns = get(self, SONDE_MAX_MEASURED_NS);
  self->damaged |= (guint64)self->tally_node > self->n_nodes ||
                   tally.from_ns > SONDE_MAX_MEASURED_NS ||
                   (tally.place != 0) != sonde_tally_has_path(tally.kind);
  return tally;
}

static void read_tally(Reader *self) {
  guint32 thread;
  SondeTally tally = get_tally(self, &thread);
  VISIT(self, tally, thread, &tally);
}

static void read_gpu_operation(Reader *self) {
  SondeGpuStream stream;
  stream.device = get(self, G_MAXUINT32);
  stream.id = get(self, G_MAXUINT32);
  guint32 thread;
  SondeTally tally = get_tally(self, &thread);
  tally.amounts.ns = tally.to_ns - tally.from_ns;
  self->damaged |= !sonde_tally_is_gpu_work(tally.kind);
  VISIT(self, gpu_operation, stream, thread, &tally);
}

static void read_records(Reader *self) {
  static void (*const readers[SONDE_RECORD_FIRST_SAMPLE])(Reader *) = {
      [SONDE_RECORD_FACT] = read_fact,     [SONDE_RECORD_METRIC] = read_metric,
      [SONDE_RECORD_MODULE] = read_module, [SONDE_RECORD_NODE] = read_node,
      [SONDE_RECORD_THREAD] = read_thread, [SONDE_RECORD_THREAD_END] = read_thread_end,
      [SONDE_RECORD_TALLY] = read_tally,   [SONDE_RECORD_GPU_OPERATION] = read_gpu_operation};
  while (self->at < self->end && !self->damaged) {
    guint32 type = get_index(self, SONDE_RECORD_FIRST_SAMPLE + self->n_metrics);
    if (type >= SONDE_RECORD_FIRST_SAMPLE)
      read_sample(self, type - SONDE_RECORD_FIRST_SAMPLE);
    else if (readers[type])
      readers[type](self);
    else
      self->damaged = TRUE;
  }
}

// Returns the offset of the first block that was not read.
static gsize read_blocks(Reader *self, const char *file, gsize at, gsize size) {
  ZSTD_DCtx *decompressor = ZSTD_createDCtx();
  g_autoptr(GString) block = g_string_new(NULL);
  for (guint64 unpacked = 0; at < size && !self->damaged; unpacked += block->len) {
    guint64 room =
        SONDE_MAX_BLOCK_BYTES + (guint64)size * SONDE_MAX_COMPRESSION + self->node_bytes - unpacked;
    gsize stored = ZSTD_findFrameCompressedSize(file + at, size - at);
    if (ZSTD_getErrorCode(stored) == ZSTD_error_srcSize_wrong)
      break;
    guint64 bytes = ZSTD_getFrameContentSize(file + at, size - at);
    self->is_too_large = bytes <= SONDE_MAX_BLOCK_BYTES && bytes > room;
    self->damaged = ZSTD_isError(stored) || bytes > SONDE_MAX_BLOCK_BYTES || self->is_too_large ||
                    ZSTD_decompressDCtx(decompressor, g_string_set_size(block, bytes)->str, bytes,
                                        file + at, stored) != bytes;
    self->at = block->str;
    self->end = block->str + block->len;
    read_records(self);
    at += self->damaged ? 0 : stored;
  }
  ZSTD_freeDCtx(decompressor);
  return at;
}

gboolean sonde_measurement_read(const char *path, guint64 max_bytes,
                                const SondeMeasurementVisitor *visitor, gpointer data,
                                GError **error) {
  g_autoptr(GMappedFile) map = g_mapped_file_new(path, FALSE, error);
  if (!map)
    return FALSE;
  const char *file = g_mapped_file_get_contents(map);
  gsize size = MIN(g_mapped_file_get_length(map), max_bytes), at = 0;
  const SondeMeasurementHeader *header = (const SondeMeasurementHeader *)file;
  if (size < sizeof *header)
    return TRUE;
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(SondeSampleBase));
  Reader reader = {.visitor = visitor, .data = data, .threads = threads};
  reader.damaged = memcmp(header->magic, SONDE_MEASUREMENT_MAGIC, sizeof header->magic) != 0;
  if (!reader.damaged && header->version > SONDE_MEASUREMENT_VERSION) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” was written by a newer Sonde. Update Sonde to open it"), path);
    return FALSE;
  }
  if (!reader.damaged)
    at = read_blocks(&reader, file, sizeof *header, size);
  if (reader.is_too_large)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” is past Sonde’s limits: it has over %d threads at once or %d frames, or "
                  "unpacks to over %d times its size"),
                path, SONDE_MAX_LIVE_THREADS, SONDE_MAX_NODES, SONDE_MAX_COMPRESSION);
  else if (reader.damaged)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _("“%s” is damaged from byte %zu on"),
                path, at);
  return !reader.damaged;
}
