// Makes the measurements of a large job from those of one real process:
// simulate FILE.samples NEW_FOLDER RANKS SAMPLES_PER_RANK
// Each rank draws its samples at random from the real ones, so no two have the same tree.
#include "record/format/measurement-reader.h"
#include "record/format/measurement-writer.h"

#include <glib/gstdio.h>

enum { PERIOD_NS = 4000000, JITTER_NS = 100000, RANKS_PER_HOST = 64, SAMPLES_PER_BLOCK = 125 };

typedef struct {
  guint32 parent, module;
  guint64 module_offset;
} Node;

typedef struct {
  GStringChunk *strings;
  GHashTable *facts;
  GArray *metrics, *modules, *nodes;
  GArray *samples; // The guint32 nodes of the first metric's.
  guint64 last_ns;

} Model;

static void take_fact(gpointer data, const char *key, const char *value) {
  Model *self = data;
  g_hash_table_insert(self->facts, g_string_chunk_insert(self->strings, key),
                      g_string_chunk_insert(self->strings, value));
}

static void take_metric(gpointer data, const SondeMeasuredMetric *given) {
  Model *self = data;
  SondeMeasuredMetric metric = {g_string_chunk_insert(self->strings, given->name),
                                g_string_chunk_insert(self->strings, given->unit),
                                given->resolution, given->role};
  g_array_append_val(self->metrics, metric);
}

static void take_module(gpointer data, const SondeMeasuredModule *given) {
  Model *self = data;
  SondeMeasuredModule module = {given->kind, g_string_chunk_insert(self->strings, given->path),
                                g_string_chunk_insert(self->strings, given->build_id), given->bytes,
                                given->modified_ns};
  g_array_append_val(self->modules, module);
}

static void take_node(gpointer data, guint32 parent, guint32 module, guint64 module_offset) {
  g_array_append_vals(((Model *)data)->nodes, &(Node){parent, module, module_offset}, 1);
}

static void take_sample(gpointer data, guint32, guint32 metric, guint64 time_ns, guint64,
                        guint32 node) {
  ((Model *)data)->last_ns = time_ns;
  if (!metric)
    g_array_append_val(((Model *)data)->samples, node);
}

// `ids` has the writer's id for each of the model's nodes that it knows.
static guint32 add_path(const Model *self, SondeMeasurementWriter *writer, guint32 *ids,
                        guint32 id) {
  const Node *nodes = (const Node *)self->nodes->data;
  while (!ids[id]) {
    guint32 top = id;
    while (nodes[top].parent && !ids[nodes[top].parent])
      top = nodes[top].parent;
    ids[top] = sonde_measurement_writer_add_node(writer, ids[nodes[top].parent], nodes[top].module,
                                                 nodes[top].module_offset);
  }
  return ids[id];
}

static void describe(const Model *self, SondeMeasurementWriter *writer) {
  GHashTableIter facts;
  g_hash_table_iter_init(&facts, self->facts);
  for (gpointer key, value; g_hash_table_iter_next(&facts, &key, &value);)
    sonde_measurement_writer_set_fact(writer, key, value);
  for (guint i = 0; i < self->metrics->len; i++)
    sonde_measurement_writer_add_metric(writer,
                                        &g_array_index(self->metrics, SondeMeasuredMetric, i));
  for (guint i = 0; i < self->modules->len; i++)
    sonde_measurement_writer_add_module(writer,
                                        &g_array_index(self->modules, SondeMeasuredModule, i));
}

static gboolean write_rank(const Model *self, const char *folder, guint rank, const guint64 *sizes,
                           ZSTD_CCtx *compressor, GError **error) {
  g_autofree char *host = g_strdup_printf("node%u", rank / RANKS_PER_HOST);
  SondeMeasurementWriter *writer = sonde_measurement_writer_new(folder, host, compressor);
  describe(self, writer);
  sonde_measurement_writer_set_fact(writer, "host", host);
  sonde_measurement_writer_set_number(writer, "rank", rank);
  sonde_measurement_writer_set_number(writer, "ranks", (gint64)sizes[0]);
  g_autoptr(GRand) random = g_rand_new_with_seed(rank);
  g_autofree guint32 *ids = g_new0(guint32, self->nodes->len);
  guint64 now_ns = self->last_ns;
  guint32 thread = sonde_measurement_writer_add_thread(writer, 1, now_ns);
  for (guint64 i = 1; i <= sizes[1]; i++) {
    guint64 step_ns = PERIOD_NS + g_rand_int_range(random, -JITTER_NS, JITTER_NS);
    guint32 node =
        g_array_index(self->samples, guint32, g_rand_int_range(random, 0, (int)self->samples->len));
    sonde_measurement_writer_add_sample(writer, thread, 0, now_ns += step_ns, step_ns / 1000,
                                        add_path(self, writer, ids, node));
    if (i % SAMPLES_PER_BLOCK == 0)
      sonde_measurement_writer_flush(writer, NULL);
  }
  sonde_measurement_writer_set_number(writer, "end_ns", (gint64)now_ns);
  sonde_measurement_writer_set_number(writer, "real_cpu_ns", (gint64)(now_ns - self->last_ns));
  gboolean ok = sonde_measurement_writer_flush(writer, error);
  sonde_measurement_writer_free(writer);
  return ok;
}

static gboolean simulate(const char *file, const char *folder, const guint64 *sizes,
                         GError **error) {
  g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 12);
  g_autoptr(GHashTable) facts = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(SondeMeasuredMetric));
  g_autoptr(GArray) modules = g_array_new(FALSE, FALSE, sizeof(SondeMeasuredModule));
  g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(guint32));
  Model model = {strings, facts, metrics, modules, nodes, samples};
  gboolean ok =
      sonde_measurement_read(file, G_MAXUINT64,
                             &(SondeMeasurementVisitor){take_fact, take_metric, take_module,
                                                        take_node, .sample = take_sample},
                             &model, error);
  ZSTD_CCtx *compressor = ZSTD_createCCtx();
  for (guint rank = 0; ok && samples->len && rank < sizes[0]; rank++)
    ok = write_rank(&model, folder, rank, sizes, compressor, error);
  ZSTD_freeCCtx(compressor);
  return ok;
}

int main(int argc, char **argv) {
  guint64 sizes[2];
  gboolean ok = argc == 5;
  for (int i = 0; ok && i < 2; i++)
    ok = g_ascii_string_to_unsigned(argv[i + 3], 10, 1, G_MAXINT32, &sizes[i], NULL);
  g_autofree char *folder = ok ? g_build_filename(argv[2], SONDE_MEASUREMENTS_FOLDER, NULL) : NULL;
  if (!ok || g_mkdir(argv[2], 0777) != 0 || g_mkdir(folder, 0777) != 0) {
    g_printerr("Usage: simulate FILE.samples NEW_FOLDER RANKS SAMPLES_PER_RANK\n");
    return 2;
  }
  g_autoptr(GError) error = NULL;
  if (!simulate(argv[1], folder, sizes, &error))
    g_printerr("%s\n", error->message);
  return error != NULL;
}
