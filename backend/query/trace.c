#include "trace.h"

#include "messages.h"
#include "trace-rates.h"

#include <glib/gi18n.h>

struct SondeTrace {
  SondeDatabase *database;
  SondeTraceIndex *index;
  SondeWaits waits;
  double *ns_per_weight; // By metric, and 0 for one that is no time. NULL without weights.
  guint64 start_ns;
  guint n_contexts, n_metrics, n_profiles;
  GMutex lock;
  GPtrArray *rates;
  GArray *messages;
};

SondeTrace *sonde_trace_new(SondeDatabase *database) {
  SondeTrace *self = g_new0(SondeTrace, 1);
  self->database = sonde_database_ref(database);
  self->index = sonde_trace_index_new(database);
  self->waits = sonde_find_waits(database);
  sonde_database_get_time_range(database, &self->start_ns, &(guint64){0});
  sonde_database_get_contexts(database, &self->n_contexts);
  sonde_database_get_metrics(database, &self->n_metrics);
  sonde_database_get_profiles(database, &self->n_profiles);
  const SondeFacts *facts = sonde_database_get_facts(database);
  self->ns_per_weight =
      sonde_database_has_weights(database) ? g_new0(double, self->n_metrics + 1) : NULL;
  for (guint i = 0; self->ns_per_weight && i < self->n_metrics; i++) {
    const SondeMetricFacts *metric = &g_array_index(facts->metrics, SondeMetricFacts, i);
    self->ns_per_weight[i] =
        g_str_equal(metric->unit, "s") ? 1e9 / (double)MAX(metric->resolution, 1) : 0;
  }
  g_mutex_init(&self->lock);
  return self;
}

void sonde_trace_free(SondeTrace *self) {
  sonde_trace_index_free(self->index);
  sonde_database_unref(self->database);
  g_free(self->ns_per_weight);
  g_mutex_clear(&self->lock);
  g_clear_pointer(&self->rates, g_ptr_array_unref);
  g_clear_pointer(&self->messages, g_array_unref);
  g_free(self);
}

SondeTraceIndex *sonde_trace_get_index(const SondeTrace *self) {
  return self->index;
}

guint64 sonde_trace_guess_sample_count(const SondeTrace *self, const SondeRegion *region) {
  if (!sonde_database_has_trace(self->database))
    return 0;
  double share = (double)sonde_region_get_length_ns(region, self->database) /
                 (double)sonde_get_run_length_ns(self->database);
  return (guint64)(share * (double)sonde_database_count_trace_elements(self->database) *
                   region->profiles->len / self->n_profiles);
}

typedef enum {
  SPANS,        // Nanoseconds from each sample to the next.
  WEIGHED_TIME, // The weights of the metrics that are times, in nanoseconds.
  WEIGHTS,
} Amount;

typedef struct {
  const SondeTrace *trace;
  const SondeRegion *region;
  const SondeJob *job;
  Amount amount;
  guint thinning;
  const SondeTimeSplit *split; // Or NULL.
  gint next_profile;
} Scan;

typedef struct {
  double *sums;
  GArray *touched;  // Or NULL.
  double *by_class; // The profile's part of the scan's split.
} Sink;

static inline void add(const Sink *sink, gsize index, double amount) {
  if (G_UNLIKELY(sink->touched) && sink->sums[index] == 0 && amount != 0)
    g_array_append_vals(sink->touched, &(guint32){index}, 1);
  sink->sums[index] += amount;
}

// What turns a sample into nanoseconds in a region.
typedef struct {
  guint64 from_ns, to_ns;
  const double *ns_per_weight; // NULL for its span.
} Timer;

static Timer get_timer(const Scan *scan) {
  const SondeTrace *trace = scan->trace;
  return (Timer){trace->start_ns + scan->region->from_ns, trace->start_ns + scan->region->to_ns,
                 scan->amount == WEIGHED_TIME ? trace->ns_per_weight : NULL};
}

static inline double measure_sample(Timer timer, const SondeTraceLine *line, guint64 index,
                                    SondeTraceElement sample) {
  guint64 end_ns =
      MAX(sonde_trace_line_get_end(line, index), sample.time_ns + (timer.ns_per_weight != NULL));
  gint64 overlap_ns = (gint64)(MIN(end_ns, timer.to_ns) - MAX(sample.time_ns, timer.from_ns));
  if (!sample.context || overlap_ns <= 0)
    return 0;
  double ns = (double)overlap_ns;
  if (timer.ns_per_weight)
    ns *= timer.ns_per_weight[sample.metric] * (double)(gint64)sample.weight /
          (double)(gint64)(end_ns - sample.time_ns);
  return ns;
}

static void add_time(const Scan *scan, SondeTraceLine line, guint64 first, guint64 end,
                     double scale, Sink sink) {
  Timer timer = get_timer(scan);
  const guint8 *classes = scan->split ? scan->split->class_by_context : NULL;
  for (guint64 i = first; i < end; i++) {
    SondeTraceElement sample = sonde_trace_line_get(&line, i);
    double ns = scale * measure_sample(timer, &line, i, sample);
    guint is_waiting = scan->trace->waits.by_metric[sample.metric];
    add(&sink, sample.context * 2 + is_waiting, ns);
    if (classes)
      sink.by_class[classes[sample.context] * 2 + is_waiting] += ns;
  }
}

static void add_weights(SondeTraceLine line, guint64 first, guint64 end, double scale, Sink sink) {
  for (guint64 i = first; i < end; i++) {
    SondeTraceElement sample = sonde_trace_line_get(&line, i);
    add(&sink, (gsize)sample.context * line.n_metrics + sample.metric,
        scale * (double)(gint64)sample.weight);
    if (sample.twin)
      add(&sink, (gsize)sample.context * line.n_metrics + sample.twin - 1,
          scale * (double)(gint64)sample.weight);
  }
}

// Only the first and the last sample can lie partly outside.
static void add_part(const Scan *scan, SondeTraceLine line, guint64 index, Sink sink) {
  guint64 start_ns = line.elements[index].time_ns;
  guint64 end_ns = MAX(sonde_trace_line_get_end(&line, index), start_ns + 1);
  guint64 from_ns = MAX(start_ns, scan->trace->start_ns + scan->region->from_ns);
  guint64 to_ns = MIN(end_ns, scan->trace->start_ns + scan->region->to_ns);
  if (from_ns < to_ns)
    add_weights(line, index, index + 1, (double)(to_ns - from_ns) / (double)(end_ns - start_ns),
                sink);
}

static void add_tallies(const Scan *scan, guint profile, Sink sink) {
  const SondeDatabase *database = scan->trace->database;
  for (guint64 i = 0, count = sonde_database_count_tallies(database, profile); i < count; i++) {
    SondeTally tally = sonde_database_get_tally(database, profile, i);
    double share = sonde_tally_get_share(&tally, scan->region->from_ns, scan->region->to_ns);
    for (guint k = 0; share > 0 && k < G_N_ELEMENTS(tally.metrics); k++)
      if (tally.metrics[k])
        add(&sink, (gsize)tally.place * scan->trace->n_metrics + tally.metrics[k] - 1,
            share * (double)sonde_tally_get_weight(&tally, k));
  }
}

// The samples from `first` up to `end` reach into the region.
static SondeTraceLine find_samples(const Scan *scan, guint profile, guint64 *first, guint64 *end) {
  SondeTraceLine line = sonde_database_get_trace_line(scan->trace->database, profile);
  *first = sonde_trace_line_find(&line, scan->trace->start_ns + scan->region->from_ns);
  *end = sonde_trace_line_find_between(&line, scan->trace->start_ns + scan->region->to_ns, *first,
                                       line.length);
  *first -= *first > 0;
  return line;
}

static void add_line(const Scan *scan, guint profile, Sink sink) {
  enum { BLOCK = 32 };
  guint64 first, end;
  SondeTraceLine line = find_samples(scan, profile, &first, &end);
  if (scan->amount == WEIGHTS) {
    add_tallies(scan, profile, sink);
    if (first < end)
      add_part(scan, line, first++, sink);
    if (first < end)
      add_part(scan, line, --end, sink);
  }
  guint64 piece = scan->thinning > 1 ? (guint64)BLOCK * scan->thinning : end - first;
  for (guint64 at = first; at < end; at += piece) {
    guint64 count = MIN(piece, end - at), taken = scan->thinning > 1 ? MIN(count, BLOCK) : count;
    // Threads that move in step must not all be seen at the same moments.
    guint64 from = at + (profile * G_GUINT64_CONSTANT(2654435761) + at) % (count - taken + 1);
    if (scan->amount == WEIGHTS)
      add_weights(line, from, from + taken, (double)count / (double)taken, sink);
    else
      add_time(scan, line, from, from + taken, (double)count / (double)taken, sink);
  }
}

static void add_lines(gpointer sums, gpointer data) {
  Scan *scan = data;
  const GArray *profiles = scan->region->profiles;
  for (guint i; (i = g_atomic_int_add(&scan->next_profile, 1)) < profiles->len &&
                sonde_job_advance(scan->job, _("Adding up samples"), i, profiles->len, NULL);) {
    // Neighbours in the result would share a cache line between the workers.
    double by_class[SONDE_MAX_TIME_CLASSES * 2] = {0};
    add_line(scan, g_array_index(profiles, guint32, i), (Sink){sums, NULL, by_class});
    if (scan->split)
      memcpy(scan->split->ns[i], by_class, sizeof by_class);
  }
}

static double *add_up(Scan *scan, gsize n_sums, GError **error) {
  enum { MOST_WORKERS = 8, LEAST_SHARE = 1 << 20 };
  guint64 n_samples = sonde_trace_guess_sample_count(scan->trace, scan->region) / scan->thinning;
  guint n_workers =
      CLAMP(n_samples / MAX(n_sums, LEAST_SHARE), 1, MIN(g_get_num_processors(), MOST_WORKERS));
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
  while (parts->len < n_workers)
    g_ptr_array_add(parts, g_new0(double, n_sums + 1));
  if (!sonde_job_run_parallel(scan->job, _("Adding up samples"), parts, add_lines, scan, error))
    return NULL;
  double *sums = g_ptr_array_steal_index_fast(parts, 0);
  for (guint part = 0; part < parts->len; part++)
    for (gsize i = 0; i < n_sums; i++)
      sums[i] += ((const double *)parts->pdata[part])[i];
  return sums;
}

double *sonde_trace_add_up_time(const SondeTrace *self, const SondeRegion *region, guint thinning,
                                const SondeJob *job, GError **error) {
  return add_up(&(Scan){self, region, job, SPANS, thinning}, (gsize)self->n_contexts * 2, error);
}

static Amount get_truest_time(const SondeTrace *self) {
  return self->ns_per_weight ? WEIGHED_TIME : SPANS;
}

double *sonde_trace_split_time(const SondeTrace *self, const SondeRegion *region,
                               const SondeTimeSplit *split, const SondeJob *job, GError **error) {
  return add_up(&(Scan){self, region, job, get_truest_time(self), 1, split},
                (gsize)self->n_contexts * 2, error);
}

double sonde_trace_measure_running(const SondeTrace *self, const SondeRegion *region, guint profile,
                                   double enough_ns) {
  Scan scan = {self, region, NULL, get_truest_time(self)};
  Timer timer = get_timer(&scan);
  guint64 i, end;
  SondeTraceLine line = find_samples(&scan, profile, &i, &end);
  double ns = 0;
  for (; i < end && ns <= enough_ns; i++) {
    SondeTraceElement sample = sonde_trace_line_get(&line, i);
    if (!self->waits.by_metric[sample.metric])
      ns += measure_sample(timer, &line, i, sample);
  }
  return ns;
}

double *sonde_trace_add_up_weights(const SondeTrace *self, const SondeRegion *region,
                                   guint thinning, const SondeJob *job, GError **error) {
  return add_up(&(Scan){self, region, job, WEIGHTS, thinning},
                (gsize)self->n_contexts * self->n_metrics, error);
}

void sonde_trace_add_up_profile(const SondeTrace *self, const SondeRegion *region, guint profile,
                                double *sums, GArray *touched) {
  add_line(
      &(Scan){self, region, NULL, sonde_database_has_weights(self->database) ? WEIGHTS : SPANS, 1},
      profile, (Sink){sums, touched});
}

const GArray *sonde_trace_get_messages(SondeTrace *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
  if (!self->messages)
    self->messages = sonde_match_messages(self->database);
  return self->messages;
}

const GPtrArray *sonde_trace_get_rates(SondeTrace *self, const SondeJob *job, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
  if (self->rates)
    return self->rates;
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GArray) streams = g_array_new(FALSE, FALSE, sizeof(guint32));
  const SondeProfile *profiles = sonde_database_get_profiles(self->database, NULL);
  for (guint32 i = 0; i < self->n_profiles; i++)
    g_array_append_val(profiles[i].gpu_stream < 0 ? threads : streams, i);
  g_autofree double *cpu =
      sonde_trace_add_up_time(self, &(SondeRegion){threads, 0, G_MAXINT64}, 1, job, error);
  g_autofree double *gpu =
      cpu ? sonde_trace_add_up_time(self, &(SondeRegion){streams, 0, G_MAXINT64}, 1, job, error)
          : NULL;
  return self->rates = gpu ? sonde_find_rates(self->database, cpu, gpu, error) : NULL;
}
