// Makes a study's database from its runs.
#include "study.h"

#include "../queueing.h"
#include "file-error.h"
#include "file-tree.h"
#include "matching.h"
#include "query/definition.h"
#include "query/formula.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <math.h>

typedef struct {
  const SondeStudyPlan *plan;
  SondeBuilder *builder;
  GPtrArray *evidence; // By run.
  GArray *runs;        // SondeStudyRun.
  GPtrArray *names;    // Of a comparison: the metrics that all runs have, the compared one first.
  GArray *metrics;     // SondeStudyMetric, for each of those.
  guint n_groups;
  guint64 resolutions[SONDE_MAX_METRICS];
} Builder;

static SondeStudyRun *get_run(const Builder *self, guint run) {
  return &g_array_index(self->runs, SondeStudyRun, run);
}

static const SondeCosts *get_costs(const Builder *self, guint run) {
  return ((const SondeEvidence *)self->evidence->pdata[run])->costs;
}

static const char *get_folder(const Builder *self, guint run) {
  return self->plan->runs[run];
}

static int find_metric(const SondeCosts *costs, const char *name) {
  int metric = (int)costs->n_metrics - 1;
  while (metric >= 0 && g_ascii_strcasecmp(costs->metrics[metric].name, name))
    metric--;
  return metric;
}

static SondeStudyRun describe_run(const SondeEvidence *evidence, guint group) {
  SondeStudyRun run = {group,
                       evidence->n_threads,
                       evidence->elapsed,
                       .useful = sonde_evidence_add_up(evidence, evidence->useful),
                       .idle = sonde_evidence_add_up(evidence, evidence->idle),
                       .pace = sonde_facts_get_number(evidence->facts, "processor_pace")};
  if (!evidence->busiest)
    return run;
  // Without useful time they are undefined.
  run.load_balance = fmax(sonde_balance_get_efficiency(&evidence->balance, SONDE_LOAD_BALANCE), 0);
  run.communication =
      fmax(sonde_balance_get_efficiency(&evidence->balance, SONDE_COMMUNICATION_EFFICIENCY), 0);
  for (guint i = 0; i < evidence->balance.threads->len; i++)
    run.queued += sonde_measure_queueing(
        evidence, &g_array_index(evidence->balance.threads, SondeThreadTime, i));
  return run;
}

static gboolean measure_runs(Builder *self, const SondeJob *job, GError **error) {
  guint count = g_strv_length((char **)self->plan->runs);
  if (count > SONDE_MOST_STUDY_RUNS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("A study can have at most %d runs"), SONDE_MOST_STUDY_RUNS);
    return FALSE;
  }
  for (guint i = 0; i < count; i++) {
    g_autoptr(SondeDatabase) database =
        sonde_job_advance(job, _("Reading the runs"), i, count, error)
            ? self->plan->open(get_folder(self, i), job, error)
            : NULL;
    if (database && sonde_study_get_kind(database)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  _("“%s” is a study of runs, and not a run"), get_folder(self, i));
      return FALSE;
    }
    g_autoptr(SondeCosts) costs =
        database ? sonde_costs_new_for_database(database, NULL, error) : NULL;
    if (!costs)
      return FALSE;
    SondeEvidence *evidence = sonde_evidence_new(costs, NULL);
    SondeStudyRun run =
        describe_run(evidence, i < self->plan->n_base ? SONDE_GROUP_BASE : SONDE_GROUP_NEW);
    g_ptr_array_add(self->evidence, evidence);
    g_array_append_val(self->runs, run);
  }
  return TRUE;
}

// A trace with weights tells. Elsewhere the least cost of any context is taken for one sample.
static double weigh_sample(const SondeCosts *costs, guint metric) {
  enum { ENOUGH = 100000 };
  const SondeDatabase *database = costs->tree->database;
  double sum = 0, count = 0;
  if (!sonde_database_has_weights(database)) {
    const double *own = costs->own->pdata[metric];
    for (guint32 context = 1; context < costs->tree->n_contexts; context++)
      sum = own[context] > 0 && (sum == 0 || own[context] < sum) ? own[context] : sum;
    return sum;
  }
  for (guint i = 0, n_seen = 0; i < costs->region.profiles->len && n_seen < ENOUGH; i++) {
    SondeTraceLine line =
        sonde_database_get_trace_line(database, g_array_index(costs->region.profiles, guint32, i));
    for (guint64 k = 0; k < MIN(line.length, ENOUGH); k++, n_seen++) {
      SondeTraceElement element = sonde_trace_line_get(&line, k);
      if (element.weight && (element.metric == metric || element.twin == metric + 1)) {
        sum += (double)element.weight;
        count++;
      }
    }
  }
  return sum / fmax(count, 1) /
         (double)g_array_index(sonde_database_get_facts(database)->metrics, SondeMetricFacts,
                               metric)
             .resolution;
}

// Costs are stored as whole numbers, as fine as the largest total allows.
static void add_metric(Builder *self, const char *name, const char *unit, double most) {
  guint64 resolution = (guint64)pow(10, CLAMP(floor(log10(1e15 / fmax(most, 1))), 0, 12));
  self->resolutions[sonde_builder_add_metric(self->builder, name, unit, resolution)] = resolution;
}

static SondeStudyMetric describe_metric(const Builder *self, const char *name) {
  SondeStudyMetric info = {0};
  for (guint i = 0; i < self->runs->len; i++) {
    const SondeCosts *costs = get_costs(self, i);
    guint metric = find_metric(costs, name);
    info.sample = fmax(info.sample, weigh_sample(costs, metric));
    info.is_main =
        metric == costs->main_metric && g_str_has_suffix(costs->metrics[metric].unit, "s");
  }
  return info;
}

// Adds it if every run has it, and otherwise gives the index of a run that lacks it.
static guint add_compared_metric(Builder *self, const char *name) {
  const SondeMetric *info = NULL;
  double most = 0;
  for (guint i = 0; i < self->runs->len; i++) {
    int metric = find_metric(get_costs(self, i), name);
    if (metric < 0 || (info && !g_str_equal(info->unit, get_costs(self, i)->metrics[metric].unit)))
      return i;
    info = &get_costs(self, i)->metrics[metric];
    most = fmax(most, info->total);
  }
  if (info && (most > 0 || !self->names->len) && self->names->len < SONDE_MAX_METRICS / 2 &&
      !g_ptr_array_find_with_equal_func(self->names, info->name, g_str_equal, NULL)) {
    g_ptr_array_add(self->names, (gpointer)info->name);
    SondeStudyMetric pair = describe_metric(self, name);
    g_array_append_val(self->metrics, pair);
    for (guint group = 0; group < 2; group++) {
      g_autofree char *full = g_strconcat(info->name, group ? ", base" : ", new", NULL);
      add_metric(self, full, info->unit, most);
    }
  }
  return G_MAXUINT;
}

static gboolean plan_comparison(Builder *self, GError **error) {
  const SondeCosts *last = get_costs(self, self->runs->len - 1);
  g_autofree char *name =
      g_strstrip(g_strdup(self->plan->metric ? self->plan->metric
                          : last->n_metrics  ? last->metrics[last->main_metric].name
                                             : "CPU time"));
  guint lacking = add_compared_metric(self, name);
  if (lacking != G_MAXUINT) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("“%s” has no metric “%s” to compare"), get_folder(self, lacking), name);
    return FALSE;
  }
  for (guint metric = 0; metric < last->n_metrics; metric++)
    add_compared_metric(self, last->metrics[metric].name);
  self->n_groups = 2;
  return TRUE;
}

static gboolean plan_scaling(Builder *self, GError **error) {
  double most = 0;
  for (guint i = 0; i < self->runs->len; i++) {
    most = fmax(most, get_run(self, i)->size * get_run(self, i)->elapsed);
    if (!(get_run(self, i)->elapsed > 0)) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _("“%s” has measured no time"),
                  get_folder(self, i));
      return FALSE;
    }
  }
  for (double above = INFINITY;; self->n_groups++) {
    double size = 0;
    for (guint i = 0; i < self->runs->len; i++)
      size = get_run(self, i)->size < above ? fmax(size, get_run(self, i)->size) : size;
    if (size == 0)
      break;
    for (guint i = 0; i < self->runs->len; i++)
      if (get_run(self, i)->size == size)
        get_run(self, i)->group = self->n_groups;
    g_autofree char *name = g_strdup_printf("Time on %.0f", size);
    add_metric(self, name, "s", most);
    above = size;
  }
  if (self->n_groups < 2)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("A scaling study needs runs of two sizes or more, and the number of working "
                  "threads is %.0f in all of these"),
                get_run(self, 0)->size);
  return self->n_groups > 1;
}

// Under weak scaling the work grows with the size, so what counts is the time of one thread.
static double get_scale(const Builder *self, const SondeStudyRun *run, guint metric) {
  return (double)self->resolutions[metric] /
         sonde_study_count_group(self->runs, (guint)run->group) /
         (self->plan->kind == SONDE_WEAK_SCALING ? run->size : 1);
}

static void add_costs(SondeProfileBuilder *profile, SondeCallTree *tree, const guint32 *by_node,
                      const double *own, guint metric, double scale) {
  for (guint32 context = 1; context < tree->n_contexts; context++)
    if (own[context] > 0)
      sonde_profile_builder_add_cost(profile, by_node[tree->node_by_context[context]], metric,
                                     (guint64)round(own[context] * scale));
}

// A thread's place counts from the start of the run to its end, so that the losses add up.
static void add_times(Builder *self, SondeProfileBuilder *profile, guint index,
                      const guint32 *by_node) {
  const SondeEvidence *evidence = self->evidence->pdata[index];
  const SondeStudyRun *run = get_run(self, index);
  guint metric = (guint)run->group;
  double scale = get_scale(self, run, metric),
         rest = run->size * run->elapsed - sonde_evidence_add_up(evidence, evidence->useful) -
                sonde_evidence_add_up(evidence, evidence->idle);
  add_costs(profile, evidence->tree, by_node, evidence->useful, metric, scale);
  add_costs(profile, evidence->tree, by_node, evidence->idle, metric, scale);
  if (rest > 0)
    sonde_profile_builder_add_cost(
        profile,
        sonde_builder_add_entry(self->builder, SONDE_ENTRY_UNKNOWN, SONDE_NOT_RUNNING_NAME), metric,
        (guint64)round(rest * scale));
}

static void add_profile(Builder *self, guint index, const guint32 *by_node) {
  const SondeCosts *costs = get_costs(self, index);
  const SondeStudyRun *run = get_run(self, index);
  SondeProfileBuilder *profile =
      sonde_builder_begin_profile(self->builder, &(SondeProfile){-1, index, 0, -1});
  if (self->plan->kind != SONDE_COMPARISON)
    add_times(self, profile, index, by_node);
  for (guint i = 0; i < self->names->len; i++) {
    guint metric = 2 * i + (guint)run->group;
    add_costs(profile, costs->tree, by_node,
              costs->own->pdata[find_metric(costs, self->names->pdata[i])], metric,
              get_scale(self, run, metric));
  }
  sonde_builder_end_profile(self->builder, profile);
}

// The last run comes first, and so gives the names and the lines.
static gboolean add_runs(Builder *self, const SondeJob *job, GError **error) {
  g_autoptr(SondeMatcher) matcher = sonde_matcher_new(self->builder);
  g_autoptr(GPtrArray) maps = g_ptr_array_new_with_free_func(g_free);
  for (guint i = self->runs->len; i-- > 0;) {
    guint32 *by_node =
        sonde_job_advance(job, _("Matching the runs"), maps->len, self->runs->len, error)
            ? sonde_matcher_add_run(matcher, get_costs(self, i)->tree, error)
            : NULL;
    if (!by_node)
      return FALSE;
    g_ptr_array_insert(maps, 0, by_node);
  }
  for (guint i = 0; i < self->runs->len; i++)
    add_profile(self, i, maps->pdata[i]);
  return TRUE;
}

static gboolean finish(Builder *self, GError **error) {
  SondeFacts *facts = sonde_builder_get_facts(self->builder);
  const SondeStudyPlan *plan = self->plan;
  gboolean is_comparison = plan->kind == SONDE_COMPARISON;
  GString *command = g_string_new(is_comparison                      ? "sonde compare"
                                  : plan->kind == SONDE_WEAK_SCALING ? "sonde scaling --weak"
                                                                     : "sonde scaling");
  for (guint i = 0; i < self->runs->len; i++) {
    g_autofree char *name =
        g_filename_display_basename(sonde_database_get_folder(get_costs(self, i)->tree->database));
    g_string_append_printf(command, "%s %s", is_comparison && i == plan->n_base ? " --to" : "",
                           name);
  }
  g_free(facts->command);
  facts->command = g_string_free(command, FALSE);
  sonde_study_note(facts, plan->kind, self->runs, self->metrics);
  return sonde_builder_finish(
      self->builder, sonde_database_get_title(get_costs(self, self->runs->len - 1)->tree->database),
      error);
}

// Gains and losses cancel, so a row's change is no share of the total's. A formula with a constant
// term has no shares.
static gboolean save_formula(const Builder *self, const SondeDatabase *study, GError **error) {
  const SondeMetric *metrics = sonde_database_get_metrics(study, NULL);
  g_autofree char *first = sonde_formula_quote(metrics[0].name),
                  *last = sonde_formula_quote(metrics[self->n_groups - 1].name),
                  *change = g_strdup_printf("%s - %s + 0", first, last),
                  *loss = g_strdup_printf("(%s - %s) / @0", first, last);
  return sonde_definition_save(
      study, NULL,
      self->plan->kind == SONDE_COMPARISON
          ? &(SondeDefinition){"Change", change, (char *)metrics[0].unit, SONDE_FORMAT_UNIT}
          : &(SondeDefinition){"Scaling loss", loss, "", SONDE_FORMAT_PERCENT},
      error);
}

static SondeDatabase *build(const SondeStudyPlan *plan, const char *folder, const SondeJob *job,
                            GError **error) {
  g_autoptr(SondeBuilder) builder = sonde_builder_new(folder, error);
  g_autoptr(GPtrArray) evidence =
                           g_ptr_array_new_with_free_func((GDestroyNotify)sonde_evidence_free),
                       names = g_ptr_array_new();
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(SondeStudyRun)),
                    metrics = g_array_new(FALSE, FALSE, sizeof(SondeStudyMetric));
  Builder self = {plan, builder, evidence, runs, names, metrics};
  if (!builder || !measure_runs(&self, job, error) ||
      !(plan->kind == SONDE_COMPARISON ? plan_comparison : plan_scaling)(&self, error) ||
      !add_runs(&self, job, error) || !finish(&self, error))
    return NULL;
  g_autoptr(SondeDatabase) study = sonde_database_open(folder, error);
  return study && save_formula(&self, study, error) ? g_steal_pointer(&study) : NULL;
}

SondeDatabase *sonde_study_build(const SondeStudyPlan *plan, const char *folder,
                                 const SondeJob *job, GError **error) {
  if (g_mkdir(folder, SONDE_RUN_MODE) != 0) {
    sonde_set_file_error(error, _("Cannot make the folder “%s”: %s"), folder);
    return NULL;
  }
  SondeDatabase *study = build(plan, folder, job, error);
  if (!study)
    sonde_remove_tree(folder);
  return study;
}
