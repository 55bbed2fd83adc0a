#include "legacy-private.h"

#include "file-tree.h"
#include "source-text.h"

#include <glib/gi18n.h>
#include <math.h>

enum { INCLUSIVE, EXCLUSIVE };

// The XML's values have six digits, and the side files' are sums of doubles.
static const double XML_ROUNDING = 5e-6, THREAD_ROUNDING = 1e-12;

static guint64 read_big_endian(const guint8 *at, gsize bytes) {
  guint64 word = 0;
  memcpy(&word, at, bytes);
  return GUINT64_FROM_BE(word) >> (64 - 8 * bytes);
}

static const SondeLegacyElement *get_element(const SondeLegacy *self, guint index) {
  return &g_array_index(self->elements, SondeLegacyElement, index);
}

// By element, or NULL where the XML has none.
static double *dup_xml_column(const SondeLegacy *self, const GArray *values) {
  double *column = values->len ? g_new0(double, self->elements->len) : NULL;
  for (guint i = 0; i < values->len; i++) {
    const SondeLegacyValue *value = &g_array_index(values, SondeLegacyValue, i);
    column[value->element] = value->value;
  }
  return column;
}

// A metric that is only exclusive has its whole cost in the statements.
static double *dup_xml_inclusive(const SondeLegacy *self, const SondeLegacyMetric *metric) {
  if (metric->values[INCLUSIVE]->len)
    return dup_xml_column(self, metric->values[INCLUSIVE]);
  double *column = dup_xml_column(self, metric->values[EXCLUSIVE]);
  for (guint i = 0; column && i < self->elements->len; i++)
    column[i] *= get_element(self, i)->kind == SONDE_LEGACY_STATEMENT;
  return column;
}

// A thread's costs are a matrix with a row for each element.
enum { ROWS_AT = 24, COLUMNS_AT = 28, VALUES_AT = 32 };

static gboolean is_whole_matrix(GBytes *costs) {
  gsize size;
  const guint8 *bytes = g_bytes_get_data(costs, &size);
  return size >= VALUES_AT &&
         read_big_endian(bytes + ROWS_AT, 4) * read_big_endian(bytes + COLUMNS_AT, 4) <=
             (size - VALUES_AT) / sizeof(double);
}

// NULL if it has no such column.
static double *dup_thread_column(const SondeLegacy *self, GBytes *costs, gint index) {
  if (!costs || !is_whole_matrix(costs))
    return NULL;
  const guint8 *bytes = g_bytes_get_data(costs, NULL);
  guint64 n_rows = read_big_endian(bytes + ROWS_AT, 4);
  guint64 n_columns = read_big_endian(bytes + COLUMNS_AT, 4);
  if (index < 0 || (guint64)index >= n_columns)
    return NULL;
  double *column = g_new0(double, self->elements->len);
  for (guint i = 1; i < self->elements->len; i++) {
    guint64 row = (guint64)get_element(self, i)->id - 1, bits = 0;
    if (row < n_rows)
      bits = read_big_endian(bytes + VALUES_AT + (row * n_columns + index) * sizeof bits, 8);
    memcpy(&column[i], &bits, sizeof bits);
    column[i] = isfinite(column[i]) ? fmax(column[i], 0) : 0;
  }
  return column;
}

// An element without a value of its own costs what its children do.
static double find_total(const SondeLegacy *self, const double *inclusive) {
  if (!inclusive)
    return 0;
  g_autofree double *below = g_new0(double, self->elements->len);
  for (guint i = self->elements->len; i-- > 1;)
    below[get_element(self, i)->parent] += inclusive[i] > 0 ? inclusive[i] : below[i];
  return fmax(inclusive[0], below[0]);
}

// Finds the totals. Threads' costs are of use only if together they make up every one.
static gboolean find_totals(const SondeLegacy *self, const GArray *threads) {
  gboolean is_complete = threads->len > 0;
  for (guint m = 0; m < self->metrics->len; m++) {
    SondeLegacyMetric *metric = self->metrics->pdata[m];
    g_autofree double *stated = dup_xml_inclusive(self, metric);
    gboolean is_only_in_threads = !stated && !g_str_has_suffix(metric->name, ":Sum");
    double sum = 0;
    for (guint i = 0; (stated || is_only_in_threads) && i < threads->len; i++) {
      g_autofree double *column = dup_thread_column(
          self, g_array_index(threads, SondeLegacyThread, i).costs, metric->columns[INCLUSIVE]);
      sum += find_total(self, column);
    }
    metric->total = is_only_in_threads ? sum : find_total(self, stated);
    is_complete &= fabs(sum - metric->total) <= 4 * XML_ROUNDING * metric->total;
  }
  return is_complete;
}

// The builder counts in whole numbers, so each metric gets the finest unit that its total allows.
static gboolean add_metrics(const SondeLegacy *self, GError **error) {
  for (guint m = 0, count = 0; m < self->metrics->len; m++) {
    SondeLegacyMetric *metric = self->metrics->pdata[m];
    if (metric->total == 0)
      continue;
    if (++count >= SONDE_MAX_METRICS || metric->total > 1e19) {
      g_set_error(
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _("“%s” has more than %d metrics, or a total above 10¹⁹, which Sonde cannot hold"),
          self->folder, SONDE_MAX_METRICS - 1);
      return FALSE;
    }
    metric->resolution = (guint64)pow(10, CLAMP(floor(log10(4e18 / metric->total)), 0, 18));
    metric->id = sonde_builder_add_metric(self->builder, metric->name, "", metric->resolution);
  }
  return TRUE;
}

static void charge_thread(const SondeLegacy *self, GBytes *costs, SondeProfileBuilder *profile) {
  for (guint m = 0; m < self->metrics->len; m++) {
    const SondeLegacyMetric *metric = self->metrics->pdata[m];
    if (metric->total == 0)
      continue;
    g_autofree double *inclusive = dup_thread_column(self, costs, metric->columns[INCLUSIVE]);
    g_autofree double *exclusive = dup_thread_column(self, costs, metric->columns[EXCLUSIVE]);
    if (inclusive)
      sonde_legacy_charge(self, metric, inclusive, exclusive, THREAD_ROUNDING, profile);
  }
}

static void charge_summary(const SondeLegacy *self) {
  SondeProfileBuilder *summary = sonde_builder_begin_profile(self->builder, NULL);
  for (guint m = 0; m < self->metrics->len; m++) {
    const SondeLegacyMetric *metric = self->metrics->pdata[m];
    g_autofree double *inclusive = dup_xml_inclusive(self, metric);
    g_autofree double *exclusive = dup_xml_column(self, metric->values[EXCLUSIVE]);
    if (inclusive && metric->total != 0)
      sonde_legacy_charge(self, metric, inclusive, exclusive, XML_ROUNDING, summary);
  }
  sonde_builder_end_profile(self->builder, summary);
}

// A record is a time and an id. From version 1.01 on, a word of flags can add a metric's id to it.
// Returns whether it is whole.
static gboolean add_trace(const SondeLegacy *self, GBytes *trace, SondeProfileBuilder *profile) {
  enum { VERSION_AT = 18, FLAGS_AT = 24, RECORD_BYTES = 12, HAS_METRIC = 1 };
  gsize size;
  const guint8 *bytes = g_bytes_get_data(trace, &size);
  if (size < FLAGS_AT || memcmp(bytes, "HPCRUN-trace", strlen("HPCRUN-trace")) != 0)
    return size == 0;
  gboolean has_flags = memcmp(bytes + VERSION_AT, "01.00", strlen("01.00")) > 0;
  gsize at = FLAGS_AT + (has_flags ? sizeof(guint64) : 0), stride = RECORD_BYTES;
  if (has_flags && size >= at && read_big_endian(bytes + FLAGS_AT, 8) & HAS_METRIC)
    stride += sizeof(guint32);
  guint64 tick_ns = (guint64)fmax(1e9 / self->trace_ticks_per_second, 1), time_ns = 0;
  for (; at + stride <= size; at += stride) {
    guint32 context = GPOINTER_TO_UINT(g_hash_table_lookup(
        self->context_by_trace_id, GSIZE_TO_POINTER(read_big_endian(bytes + at + 8, 4))));
    time_ns = MAX(time_ns, read_big_endian(bytes + at, 8) * tick_ns);
    sonde_profile_builder_add_sample(
        profile,
        &(SondeTraceElement){
            .time_ns = time_ns,
            .context = context ? context : sonde_legacy_add_unknown(self, 0, "<no call path>")});
  }
  return at == size;
}

// hpcrun numbers GPU streams as threads from 500 on.
static SondeProfile identify(const SondeLegacy *self, const SondeLegacyThread *thread) {
  enum { FIRST_GPU_STREAM = 500 };
  gboolean has_gpu = FALSE;
  for (guint m = 0; m < self->metrics->len; m++)
    has_gpu |= g_str_has_prefix(((SondeLegacyMetric *)self->metrics->pdata[m])->name, "GKER");
  return has_gpu && thread->thread >= FIRST_GPU_STREAM
             ? (SondeProfile){-1, thread->rank, -1, thread->thread - FIRST_GPU_STREAM}
             : (SondeProfile){-1, thread->rank, thread->thread, -1};
}

static gboolean add_threads(const SondeLegacy *self, const GArray *threads, gboolean with_costs,
                            GError **error) {
  for (guint i = 0; i < threads->len; i++) {
    const SondeLegacyThread *thread = &g_array_index(threads, SondeLegacyThread, i);
    if (!sonde_job_advance(self->job, _("Reading threads"), i, threads->len, error))
      return FALSE;
    SondeProfile who = identify(self, thread);
    SondeProfileBuilder *profile = sonde_builder_begin_profile(self->builder, &who);
    if (with_costs)
      charge_thread(self, thread->costs, profile);
    if (thread->costs && !is_whole_matrix(thread->costs))
      sonde_legacy_add_damage(self, thread->costs_name);
    if (thread->trace && !add_trace(self, thread->trace, profile))
      sonde_legacy_add_damage(self, thread->trace_name);
    sonde_builder_end_profile(self->builder, profile);
  }
  return TRUE;
}

static gboolean copy_sources(const SondeLegacy *self, GError **error) {
  for (guint id = 1; id < self->copies->len; id++) {
    g_autofree char *copy = self->copies->pdata[id]
                                ? sonde_dup_path_within(self->folder, self->copies->pdata[id])
                                : NULL;
    g_autoptr(GBytes) text = copy ? sonde_source_load(copy) : NULL;
    if (text && !sonde_builder_copy_source(self->builder, id, text, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean import(SondeLegacy *self, GError **error) {
  if (!sonde_legacy_read_xml(self, error))
    return FALSE;
  g_autoptr(GArray) threads = sonde_legacy_list_threads(self, error);
  if (!threads)
    return FALSE;
  gboolean has_thread_costs = find_totals(self, threads);
  if (!add_metrics(self, error) || !add_threads(self, threads, has_thread_costs, error))
    return FALSE;
  if (!has_thread_costs)
    charge_summary(self);
  return copy_sources(self, error) &&
         sonde_builder_finish(self->builder, self->title ? self->title : "", error);
}

static void free_metric(gpointer data) {
  SondeLegacyMetric *metric = data;
  g_free(metric->name);
  g_array_unref(metric->values[INCLUSIVE]);
  g_array_unref(metric->values[EXCLUSIVE]);
  g_free(metric);
}

gboolean sonde_import_legacy(const char *folder, const char *output, char **damage,
                             const SondeJob *job, GError **error) {
  g_autoptr(SondeBuilder) builder = sonde_builder_new(output, error);
  if (!builder)
    return FALSE;
  sonde_builder_leave_out_side_files(builder);
  g_autoptr(GArray) elements = g_array_new(FALSE, TRUE, sizeof(SondeLegacyElement));
  g_autoptr(GPtrArray) metrics = g_ptr_array_new_with_free_func(free_metric);
  g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) context_by_trace_id = g_hash_table_new(NULL, NULL);
  SondeLegacy legacy = {.folder = folder,
                        .job = job,
                        .damage = damage,
                        .builder = builder,
                        .elements = g_array_set_size(elements, 1),
                        .metrics = metrics,
                        .context_by_trace_id = context_by_trace_id,
                        .copies = copies,
                        .trace_ticks_per_second = 1e6};
  gboolean ok = import(&legacy, error);
  g_free(legacy.title);
  return ok;
}
