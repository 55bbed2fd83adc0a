#include "attribution.h"

#include "gpu-work.h"
#include "packing.h"
#include "team.h"

#include <glib/gi18n.h>

typedef struct {
  SondeProfileBuilder *profile; // NULL once it has ended.
  gboolean is_over;
  guint64 time_ns;        // The end of its last sample.
  SondeTraceElement last; // The latest that takes any time.
} Thread;

typedef struct {
  guint32 id;
  SondeMetricRole role;
} Metric;

typedef struct {
  SondeBuilder *builder;
  GArray *files;
  gboolean has_one_run;
  GVariant *planned_metrics;
  GHashTable *module_ids;
  SondeInterner *planned_paths;
  const SondeLeaf *leaves;
  const SondeCharge *charges;

  // Of one rank. The same thread of joined runs is one profile.
  GArray *threads;
  guint first_thread, n_threads; // The current process's.
  guint n_streams;

  const SondeAttributionTask *task;
  const SondeMeasurementFile *file;
  GArray *metrics, *modules, *paths; // From the file's ids to the plan's.
  guint16 counted[SONDE_N_COUNTED];  // The ids of those metrics, plus one.
  GArray *work;                      // Of the thread that is charged, if any.
  SondeGpuWork *gpu;                 // NULL for a process that measured none.
  gboolean has_changed;              // The file has something that the survey did not see.
} Attribution;

// Its id plus one, or 0.
static guint32 find_metric(const Attribution *self, const char *wanted) {
  GVariantIter all;
  g_variant_iter_init(&all, self->planned_metrics);
  guint32 run, id;
  for (const char *name; g_variant_iter_next(&all, "(u&su)", &run, &name, &id);)
    if (run == self->file->run && g_str_equal(name, wanted))
      return id + 1;
  return 0;
}

static void take_metric(gpointer data, const SondeMeasuredMetric *measured) {
  Attribution *self = data;
  guint32 number = find_metric(self, measured->name);
  self->has_changed |= !number;
  g_array_append_vals(self->metrics, &(Metric){number - 1, measured->role}, 1);
}

static void take_module(gpointer data, const SondeMeasuredModule *measured) {
  Attribution *self = data;
  g_autofree char *key = sonde_measured_module_dup_key(measured);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(self->module_ids, key));
  g_array_append_val(self->modules, id);
}

static void take_node(gpointer data, guint32 parent, guint32 module, guint64 module_offset) {
  Attribution *self = data;
  SondeRunPath path = {g_array_index(self->paths, guint32, parent),
                       g_array_index(self->modules, guint32, module), module_offset};
  guint32 id;
  self->has_changed |= !sonde_interner_find(self->planned_paths, &path, &id);
  g_array_append_val(self->paths, id);
}

static Thread *get_thread(const Attribution *self, guint32 index) {
  return &g_array_index(self->threads, Thread, self->first_thread + index);
}

static void add_element(Thread *thread, SondeTraceElement element, guint64 end_ns) {
  sonde_profile_builder_add_sample(thread->profile, &element);
  if (end_ns > thread->time_ns)
    thread->last = element;
  thread->time_ns = MAX(thread->time_ns, end_ns);
}

static void take_thread(gpointer data, guint32, guint64 time_ns) {
  Attribution *self = data;
  guint number = self->first_thread + self->n_threads++;
  if (number >= self->threads->len)
    g_array_set_size(self->threads, number + 1);
  Thread *thread = &g_array_index(self->threads, Thread, number);
  thread->is_over = FALSE;
  if (!thread->profile)
    thread->profile = sonde_builder_begin_profile(
        self->builder, &(SondeProfile){self->task->host, self->task->rank, number, -1});
  add_element(thread, (SondeTraceElement){.time_ns = thread->time_ns},
              time_ns + self->task->shift_ns);
}

// A thread that is still there when the run ends has no idle element last, and so says where it
// stood.
static void close_trace(Thread *thread, gboolean is_standing) {
  add_element(thread,
              (SondeTraceElement){thread->time_ns, is_standing ? thread->last.context : 0,
                                  thread->last.metric, 0},
              0);
}

static void end_profile(const Attribution *self, Thread *thread) {
  if (thread->profile)
    sonde_builder_end_profile(self->builder, g_steal_pointer(&thread->profile));
}

// Tallies may still come after it.
static void take_thread_end(gpointer data, guint32 index, guint64) {
  const Attribution *self = data;
  Thread *thread = get_thread(self, index);
  if (!thread->is_over)
    close_trace(thread, FALSE);
  thread->is_over = TRUE;
  if (self->has_one_run && !self->task->families)
    end_profile(self, thread);
}

static guint get_twin(const Attribution *self, guint32 thread, const SondeLeaf *leaf) {
  gboolean is_serial = !leaf->openmp_metric && thread == 0 && !leaf->is_in_mpi &&
                       self->task->families >> SONDE_FAMILY_OPENMP & 1;
  return self->counted[is_serial ? SONDE_COUNTED_SERIAL : leaf->openmp_metric];
}

// A sample stands for the time before it. What it leaves of a longer gap shows as not running.
static void take_sample(gpointer data, guint32 index, guint32 metric_index, guint64 time_ns,
                        guint64 weight, guint32 node) {
  enum { COUNTER_SPAN_NS = 4000000, LEAST_GAP_NS = 2000000 };
  Attribution *self = data;
  Thread *thread = get_thread(self, index);
  if (thread->is_over || self->has_changed)
    return;
  const Metric *metric = &g_array_index(self->metrics, Metric, metric_index);
  const SondeLeaf *leaf = &self->leaves[g_array_index(self->paths, guint32, node)];
  guint64 end_ns = MAX(time_ns + self->task->shift_ns, thread->time_ns);
  guint64 span_ns = metric->role == SONDE_ROLE_COUNT ? COUNTER_SPAN_NS : weight * 1000;
  if (end_ns - thread->time_ns > span_ns + LEAST_GAP_NS) {
    close_trace(thread, FALSE);
    thread->time_ns = end_ns - span_ns;
  }
  gboolean is_time = metric->role != SONDE_ROLE_COUNT;
  if (self->task->n_charges && index == self->charges[self->task->first_charge].thread &&
      !leaf->is_in_mpi && end_ns > thread->time_ns)
    g_array_append_vals(self->work, &(SondeWork){thread->time_ns, end_ns, leaf->context}, 1);
  if (self->gpu && end_ns > thread->time_ns)
    sonde_gpu_work_add_sample(self->gpu, index,
                              (SondeWork){thread->time_ns, end_ns, leaf->context});
  add_element(thread,
              (SondeTraceElement){thread->time_ns, leaf->context, metric->id, weight,
                                  is_time ? get_twin(self, index, leaf) : 0},
              end_ns);
}

static void add_tally(const Attribution *self, guint32 index, SondeTally tally) {
  if (get_thread(self, index)->profile)
    sonde_add_counted_tally(get_thread(self, index)->profile, self->counted, tally);
}

static SondeTally place_tally(const Attribution *self, SondeTally tally) {
  tally.from_ns += self->task->shift_ns;
  tally.to_ns += self->task->shift_ns;
  tally.place = self->leaves[g_array_index(self->paths, guint32, tally.place)].context;
  if (sonde_tally_is_io(tally.kind))
    tally.subject = g_array_index(self->modules, guint32, tally.subject);
  return tally;
}

static void take_tally(gpointer data, guint32 index, const SondeTally *tally) {
  const Attribution *self = data;
  if (!self->has_changed && tally->kind != SONDE_TALLY_TASK && tally->kind != SONDE_TALLY_STAY &&
      tally->kind != SONDE_TALLY_AWAITED)
    add_tally(self, index, place_tally(self, *tally));
}

static void take_gpu_operation(gpointer data, SondeGpuStream stream, guint32 index,
                               const SondeTally *measured) {
  Attribution *self = data;
  if ((self->has_changed |= !self->gpu))
    return;
  SondeTally tally = place_tally(self, *measured);
  sonde_gpu_work_add_operation(self->gpu, stream, index, &tally);
}

static void add_gpu_work(Attribution *self) {
  g_autofree SondeProfileBuilder **profiles = g_new(SondeProfileBuilder *, self->n_threads);
  for (guint i = 0; i < self->n_threads; i++)
    profiles[i] = get_thread(self, i)->profile;
  sonde_gpu_work_charge_idle_time(self->gpu, profiles);
  self->n_streams += sonde_gpu_work_write_streams(
      self->gpu, self->builder,
      (SondeProfile){self->task->host, self->task->rank, -1, self->n_streams});
}

static void add_charges(const Attribution *self) {
  const SondeCharge *charges = self->charges + self->task->first_charge;
  SondeWork *work = (SondeWork *)self->work->data;
  for (SondeWaitPlace place = SONDE_AT_COLLECTIVE; place <= SONDE_AT_MESSAGE; place++) {
    sonde_spread_charges(charges, self->task->n_charges, place, work, self->work->len);
    for (guint i = 0; i < self->work->len; i++)
      if (work[i].ns >= 1)
        add_tally(self, charges->thread,
                  (SondeTally){work[i].from_ns,
                               work[i].to_ns,
                               {.ns = (guint64)work[i].ns},
                               work[i].context,
                               place,
                               SONDE_TALLY_BLAME});
  }
  g_array_set_size(self->work, 0);
}

static gboolean read_file(Attribution *self, GError **error) {
  static const SondeMeasurementVisitor visitor = {NULL,        take_metric, take_module,
                                                  take_node,   take_thread, take_thread_end,
                                                  take_sample, take_tally,  take_gpu_operation};
  for (guint i = 1; i < SONDE_N_COUNTED; i++)
    self->counted[i] = self->task->families >> sonde_counted_metrics[i].family & 1
                           ? find_metric(self, sonde_counted_metrics[i].measured.name)
                           : 0;
  g_array_set_size(self->metrics, 0);
  g_array_set_size(self->modules, 1);
  g_array_set_size(self->paths, 1);
  g_autoptr(SondeGpuWork) gpu = self->task->families >> SONDE_FAMILY_GPU & 1
                                    ? sonde_gpu_work_new(self->task->length_ns, self->counted)
                                    : NULL;
  self->gpu = gpu;
  g_autofree char *damage = NULL; // The survey has reported it.
  if (!sonde_measurement_file_read(self->file, &visitor, self, &damage, error))
    return FALSE;
  if (self->task->n_charges)
    add_charges(self);
  if (gpu)
    add_gpu_work(self);
  if (self->has_changed)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("“%s” has changed during the analysis"),
                self->file->path);
  return !self->has_changed;
}

static void end_rank(Attribution *self) {
  for (guint i = 0; i < self->threads->len; i++)
    end_profile(self, &g_array_index(self->threads, Thread, i));
  g_array_set_size(self->threads, 0);
  self->n_streams = 0;
}

static gboolean attribute_process(Attribution *self, const SondeAttributionTask *task,
                                  GError **error) {
  const SondeMeasurementFile *file = &g_array_index(self->files, SondeMeasurementFile, task->file);
  gboolean same_rank = self->task && self->task->rank == task->rank;
  if (!same_rank)
    end_rank(self);
  self->first_thread =
      same_rank && self->file->run == file->run ? self->first_thread + self->n_threads : 0;
  self->n_threads = 0;
  self->task = task;
  self->file = file;
  if (!read_file(self, error))
    return FALSE;
  for (guint i = 0; i < self->n_threads; i++) {
    Thread *thread = get_thread(self, i);
    if (!thread->is_over)
      close_trace(thread, (gboolean)task->is_standing);
    if (self->has_one_run)
      end_profile(self, thread);
  }
  return TRUE;
}

// All processes of a rank go to one member.
static gboolean attribute_share(Attribution *self, GVariant *plan, guint member, guint team_size,
                                const SondeJob *job, GError **error) {
  const SondeMeasurementFile *files = (const SondeMeasurementFile *)self->files->data;
  gsize count;
  const SondeAttributionTask *tasks =
      sonde_unpack_array(plan, SONDE_PLAN_TASKS, sizeof *tasks, &count);
  guint64 total = 0, before = 0;
  for (gsize i = 0; i < count; i++)
    total += files[tasks[i].file].bytes;
  guint owner = 0;
  for (gsize i = 0; i < count; before += files[tasks[i++].file].bytes) {
    if (i && tasks[i].rank != tasks[i - 1].rank)
      owner = sonde_team_choose_member(team_size, before, total);
    if (owner == member && (!sonde_job_advance(job, _("Attributing samples"),
                                               MIN(before * team_size, total), total, error) ||
                            !attribute_process(self, &tasks[i], error)))
      return FALSE;
  }
  end_rank(self);
  return TRUE;
}

static GHashTable *new_module_ids(GVariant *plan) {
  GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GVariantIter) keys = NULL;
  g_variant_get_child(plan, SONDE_PLAN_MODULES, "aay", &keys);
  for (char *key; g_variant_iter_next(keys, "^ay", &key);)
    g_hash_table_insert(ids, key, GUINT_TO_POINTER(g_hash_table_size(ids) + 1));
  return ids;
}

static SondeInterner *new_paths(GVariant *plan) {
  SondeInterner *interner = sonde_interner_new(sizeof(SondeRunPath));
  gsize count;
  const SondeRunPath *paths = sonde_unpack_array(plan, SONDE_PLAN_PATHS, sizeof *paths, &count);
  for (gsize i = 0; i < count; i++)
    sonde_interner_add(interner, &paths[i]);
  return interner;
}

gboolean sonde_attribute(GVariant *plan, guint member, guint team_size, SondeBuilder *builder,
                         const SondeJob *job, GError **error) {
  g_autoptr(GVariant) list = g_variant_get_child_value(plan, SONDE_PLAN_FILES);
  g_autoptr(GVariant) planned_metrics = g_variant_get_child_value(plan, SONDE_PLAN_METRICS);
  g_autoptr(GArray) files = sonde_unpack_measurement_list(list);
  g_autoptr(GHashTable) module_ids = new_module_ids(plan);
  g_autoptr(SondeInterner) planned_paths = new_paths(plan);
  g_autoptr(GArray) threads = g_array_new(FALSE, TRUE, sizeof(Thread));
  g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(Metric));
  g_autoptr(GArray) modules = g_array_new(FALSE, TRUE, sizeof(guint32));
  g_autoptr(GArray) paths = g_array_new(FALSE, TRUE, sizeof(guint32));
  g_autoptr(GArray) work = g_array_new(FALSE, FALSE, sizeof(SondeWork));
  Attribution self = {
      .builder = builder,
      .files = files,
      .has_one_run = !g_array_index(files, SondeMeasurementFile, files->len - 1).run,
      .planned_metrics = planned_metrics,
      .module_ids = module_ids,
      .planned_paths = planned_paths,
      .leaves = sonde_unpack_array(plan, SONDE_PLAN_LEAVES, sizeof(SondeLeaf), &(gsize){0}),
      .charges = sonde_unpack_array(plan, SONDE_PLAN_CHARGES, sizeof(SondeCharge), &(gsize){0}),
      .work = work,
      .threads = threads,
      .metrics = metrics,
      .modules = modules,
      .paths = paths};
  return attribute_share(&self, plan, member, team_size, job, error);
}
