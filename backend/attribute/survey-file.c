// Reads one measurement file into a survey.
#include "survey-private.h"

#include "counted-metrics.h"

typedef struct {
  SondeSurvey *survey;
  SondeRunProcess *process;
  GArray *modules, *paths; // From the file's ids to the survey's.
  guint n_metrics;
  SondeMetricRole roles[SONDE_MAX_MEASURED_METRICS];
} Reader;

static void take_fact(gpointer data, const char *key, const char *value) {
  const Reader *self = data;
  g_autofree char *valid_key = g_utf8_make_valid(key, -1),
                  *valid_value = g_utf8_make_valid(value, -1);
  sonde_survey_add_fact(self->survey, self->process, valid_key, valid_value);
}

static void take_metric(gpointer data, const SondeMeasuredMetric *measured) {
  Reader *self = data;
  self->roles[self->n_metrics++] = measured->role;
  sonde_survey_add_metric(self->survey, &(SondeRunMetric){*measured, self->process->file->run});
}

// The copy of the vDSO lies beside the file.
static void take_module(gpointer data, const SondeMeasuredModule *measured) {
  const Reader *self = data;
  g_autofree char *folder = g_path_get_dirname(self->process->file->path);
  g_autofree char *beside = g_build_filename(folder, measured->path, NULL);
  guint32 id = sonde_survey_add_module(
      self->survey, measured, measured->kind == SONDE_MODULE_VDSO ? beside : measured->path);
  g_array_append_val(self->modules, id);
}

static void take_node(gpointer data, guint32 parent, guint32 module, guint64 module_offset) {
  const Reader *self = data;
  if (!module && sonde_mark_is_openmp(module_offset))
    self->process->families |= 1 << SONDE_FAMILY_OPENMP;
  guint32 id = sonde_survey_add_path(
      self->survey, &(SondeRunPath){g_array_index(self->paths, guint32, parent),
                                    g_array_index(self->modules, guint32, module), module_offset});
  g_array_append_val(self->paths, id);
}

static void take_time(gpointer data, guint32, guint64 time_ns) {
  SondeRunProcess *process = ((Reader *)data)->process;
  process->first_ns = MIN(process->first_ns, time_ns);
  process->last_ns = MAX(process->last_ns, time_ns);
}

static void take_sample(gpointer data, guint32 thread, guint32 metric, guint64 time_ns,
                        guint64 weight, guint32 node) {
  const Reader *self = data;
  take_time(data, thread, time_ns);
  SondePathLoad *load =
      &g_array_index(self->survey->loads, SondePathLoad, g_array_index(self->paths, guint32, node));
  load->n_samples++;
  load->cpu_us += self->roles[metric] == SONDE_ROLE_RUNNING ? weight : 0;
}

static void take_tally(gpointer data, guint32 thread, const SondeTally *tally) {
  const Reader *self = data;
  take_time(data, thread, tally->to_ns);
  self->process->families |= 1 << sonde_tally_get_family(tally->kind);
  if (tally->place && tally->kind != SONDE_TALLY_TASK)
    g_array_index(self->survey->loads, SondePathLoad,
                  g_array_index(self->paths, guint32, tally->place))
        .n_tallies++;
  if (tally->kind == SONDE_TALLY_STAY)
    g_array_append_vals(self->process->stays,
                        &(SondeRunStay){tally->from_ns, tally->to_ns, tally->amounts.ns,
                                        tally->amounts.transfers, tally->amounts.calls, thread},
                        1);
  else if (tally->kind == SONDE_TALLY_AWAITED)
    g_array_append_vals(self->process->stays,
                        &(SondeRunStay){.thread = thread, .peer = tally->subject}, 1);
}

static void take_gpu_operation(gpointer data, SondeGpuStream, guint32 thread,
                               const SondeTally *tally) {
  take_time(data, thread, tally->from_ns);
  take_tally(data, thread, tally);
}

guint sonde_run_process_get_families(const SondeRunProcess *process) {
  static const char *const requests[SONDE_FAMILY_NONE] = {[SONDE_FAMILY_IO] = "counts_io",
                                                          [SONDE_FAMILY_CALLS] = "counts_calls",
                                                          [SONDE_FAMILY_GPU] = "measures_gpu"};
  guint families = process->families & ~(1 << SONDE_FAMILY_NONE);
  for (guint family = 0; family < SONDE_FAMILY_NONE; family++)
    if (requests[family] && sonde_run_process_get_number(process, requests[family]))
      families |= 1 << family;
  return families;
}

static void add_counted_metrics(SondeSurvey *survey, const SondeRunProcess *process) {
  guint families = sonde_run_process_get_families(process);
  for (guint i = 0; i < SONDE_N_COUNTED; i++)
    if (families >> sonde_counted_metrics[i].family & 1)
      sonde_survey_add_metric(
          survey, &(SondeRunMetric){sonde_counted_metrics[i].measured, process->file->run});
}

gboolean sonde_survey_read_file(SondeSurvey *survey, guint file, GError **error) {
  static const SondeMeasurementVisitor visitor = {take_fact,   take_metric, take_module,
                                                  take_node,   take_time,   take_time,
                                                  take_sample, take_tally,  take_gpu_operation};
  SondeRunProcess *process = sonde_survey_add_process(survey, file);
  g_autoptr(GArray) modules = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), 1);
  g_autoptr(GArray) paths = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), 1);
  g_autofree char *damage = NULL;
  if (!sonde_measurement_file_read(process->file, &visitor,
                                   &(Reader){survey, process, modules, paths}, &damage, error))
    return FALSE;
  add_counted_metrics(survey, process);
  if (process->first_ns > process->last_ns)
    g_ptr_array_set_size(survey->processes, (gint)survey->processes->len - 1);
  if (damage)
    g_ptr_array_add(survey->damages, g_steal_pointer(&damage));
  return TRUE;
}
