#include "measurement-writer.h"

#include "block-file.h"
#include "file-error.h"
#include "interner.h"

#include <glib/gi18n.h>

enum { MOST_UNWRITTEN_BYTES = 16 << 20 };

typedef struct {
  guint32 parent, module;
  guint64 module_offset;
} NodeKey;

// A time for which the file's backlog has had no room.
typedef struct {
  guint64 start_ns; // 0 while there is none.
  int cause;
  GArray *weights; // By thread, and then by metric.
  guint count;     // Of all so far.
} Gap;

struct SondeMeasurementWriter {
  SondeBlockFile *file;
  GString *block;
  GHashTable *module_ids;
  SondeInterner *nodes;
  guint32 n_metrics;
  GArray *threads;             // SondeSampleBase
  gint64 tally_ns, tally_node; // Of the last.
  Gap gap;
};

SondeMeasurementWriter *sonde_measurement_writer_new(const char *folder, const char *stem,
                                                     ZSTD_CCtx *compressor) {
  SondeMeasurementWriter *self = g_new0(SondeMeasurementWriter, 1);
  self->file = sonde_block_file_new(
      g_strdup_printf("%s/%s-%08x" SONDE_MEASUREMENT_SUFFIX, folder, stem, g_random_int()),
      &(SondeMeasurementHeader){SONDE_MEASUREMENT_MAGIC, SONDE_MEASUREMENT_VERSION}, compressor);
  self->block = g_string_new(NULL);
  self->module_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->nodes = sonde_interner_new(sizeof(NodeKey));
  sonde_interner_add(self->nodes, &(NodeKey){G_MAXUINT32, 0, 0});
  self->threads = g_array_new(FALSE, FALSE, sizeof(SondeSampleBase));
  self->gap.weights = g_array_new(FALSE, TRUE, sizeof(guint64));
  sonde_block_file_write(self->file);
  return self;
}

void sonde_measurement_writer_free(SondeMeasurementWriter *self) {
  sonde_block_file_free(self->file);
  g_string_free(self->block, TRUE);
  g_hash_table_unref(self->module_ids);
  sonde_interner_free(self->nodes);
  g_array_unref(self->threads);
  g_array_unref(self->gap.weights);
  g_free(self);
}

// Returns an errno value.
static int write_block(SondeMeasurementWriter *self) {
  if (self->block->len)
    sonde_block_file_add(self->file, self->block);
  g_string_truncate(self->block, 0);
  int failure = sonde_block_file_write(self->file);
  if (!self->gap.start_ns &&
      sonde_block_file_get_unwritten_bytes(self->file) > MOST_UNWRITTEN_BYTES) {
    self->gap.start_ns = sonde_clock_ns(CLOCK_MONOTONIC);
    self->gap.cause = failure;
  }
  return failure;
}

static void end_gap(SondeMeasurementWriter *self) {
  guint64 now_ns = sonde_clock_ns(CLOCK_MONOTONIC), start_ns = self->gap.start_ns;
  self->gap.start_ns = 0;
  guint32 root = sonde_measurement_writer_add_node(self, 0, 0, SONDE_MARK_PARTIAL);
  guint32 lost = sonde_measurement_writer_add_node(self, root, 0, SONDE_MARK_LOST);
  for (guint i = 0; i < self->gap.weights->len; i++)
    if (g_array_index(self->gap.weights, guint64, i))
      sonde_measurement_writer_add_sample(self, i / self->n_metrics, i % self->n_metrics, now_ns,
                                          g_array_index(self->gap.weights, guint64, i), lost);
  g_array_set_size(self->gap.weights, 0);
  g_autofree char *key = g_strdup_printf("note.gap.%u", self->gap.count++);
  g_autofree char *note = g_strdup_printf(
      _("For %.0f s nothing could be written: %s. The samples of that time count under “<lost "
        "samples>”, and its counted calls are missing"),
      (double)(now_ns - start_ns) / 1e9, g_strerror(self->gap.cause));
  sonde_measurement_writer_set_fact(self, key, note);
}

static gboolean report(const SondeMeasurementWriter *self, int failure, GError **error) {
  errno = failure;
  return !failure || sonde_set_file_error(error, _("Cannot write “%s”: %s"),
                                          sonde_block_file_get_path(self->file));
}

gboolean sonde_measurement_writer_flush(SondeMeasurementWriter *self, GError **error) {
  int failure = write_block(self);
  if (!failure && self->gap.start_ns) {
    end_gap(self);
    failure = write_block(self);
  }
  return report(self, failure, error);
}

gboolean sonde_measurement_writer_close(SondeMeasurementWriter *self, GError **error) {
  sonde_measurement_writer_flush(self, NULL);
  return report(self, sonde_block_file_close(self->file), error);
}

const char *sonde_measurement_writer_get_path(const SondeMeasurementWriter *self) {
  return sonde_block_file_get_path(self->file);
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
  self->n_metrics++;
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
  guint32 id = parent;
  NodeKey key = {parent, module, module_offset};
  // The roots always have room.
  if (!parent || count < SONDE_MAX_NODES - SONDE_MARK_PARTIAL)
    id = sonde_interner_add(self->nodes, &key);
  else if (!sonde_interner_find(self->nodes, &key, &id))
    return parent;
  if (id == count) {
    begin_record(self, SONDE_RECORD_NODE);
    put(self, id - parent);
    put(self, module);
    put(self, module_offset);
  }
  return id;
}

guint32 sonde_measurement_writer_count_nodes(const SondeMeasurementWriter *self) {
  return sonde_interner_get_count(self->nodes) - 1;
}

static gint64 to_microseconds(guint64 time_ns) {
  return (gint64)(MIN(time_ns, SONDE_MAX_MEASURED_NS) / 1000);
}

guint32 sonde_measurement_writer_add_thread(SondeMeasurementWriter *self, guint32 tid,
                                            guint64 time_ns) {
  SondeSampleBase base = {.time_us = to_microseconds(time_ns)};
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
  put(self, to_microseconds(time_ns));
}

void sonde_measurement_writer_add_sample(SondeMeasurementWriter *self, guint32 thread,
                                         guint32 metric, guint64 time_ns, guint64 weight,
                                         guint32 node) {
  weight = MIN(weight, SONDE_MAX_MEASURED_NS / 1000);
  if (self->gap.start_ns) {
    g_array_set_size(self->gap.weights, self->threads->len * self->n_metrics);
    g_array_index(self->gap.weights, guint64, thread * self->n_metrics + metric) += weight;
    return;
  }
  SondeSampleBase *base = &g_array_index(self->threads, SondeSampleBase, thread);
  gint64 time_us = to_microseconds(time_ns);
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
  if (self->gap.start_ns)
    return;
  begin_record(self, SONDE_RECORD_TALLY);
  put_tally(self, thread, tally);
}

void sonde_measurement_writer_add_gpu_operation(SondeMeasurementWriter *self, SondeGpuStream stream,
                                                guint32 thread, const SondeTally *tally) {
  if (self->gap.start_ns)
    return;
  begin_record(self, SONDE_RECORD_GPU_OPERATION);
  put(self, stream.device);
  put(self, stream.id);
  put_tally(self, thread, tally);
}
