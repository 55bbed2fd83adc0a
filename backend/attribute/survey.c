#include "survey-private.h"

#include "clocks.h"
#include "team.h"

#include <glib/gi18n.h>

const char *sonde_run_process_get_fact(const SondeRunProcess *process, const char *key) {
  const char *value = g_hash_table_lookup(process->facts, key);
  return value ? value : "";
}

gint64 sonde_run_process_get_number(const SondeRunProcess *process, const char *key) {
  gint64 number = g_ascii_strtoll(sonde_run_process_get_fact(process, key), NULL, 10);
  return CLAMP(number, G_MININT64 / 4, G_MAXINT64 / 4);
}

static char *keep(SondeSurvey *self, const char *text) {
  return g_string_chunk_insert_const(self->strings, text);
}

void sonde_survey_add_metric(SondeSurvey *self, const SondeRunMetric *given) {
  SondeRunMetric metric = *given;
  metric.measured.name = keep(self, metric.measured.name);
  metric.measured.unit = keep(self, metric.measured.unit);
  for (guint i = 0; i < self->metrics->len; i++) {
    const SondeRunMetric *known = &g_array_index(self->metrics, SondeRunMetric, i);
    if (known->run == metric.run && known->measured.name == metric.measured.name)
      return;
  }
  g_array_append_val(self->metrics, metric);
}

guint32 sonde_survey_add_module(SondeSurvey *self, const SondeMeasuredModule *measured,
                                const char *binary) {
  g_autofree char *key = sonde_measured_module_dup_key(measured);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(self->module_ids, key));
  if (id)
    return id;
  SondeRunModule module = {
      *measured, keep(self, key),
      keep(self, measured->kind == SONDE_MODULE_VDSO ? "[vdso]" : measured->path),
      keep(self, binary)};
  module.runtime = measured->kind == SONDE_MODULE_FILE ? sonde_find_runtime(module.name) : 0;
  module.measured.path = keep(self, measured->path);
  module.measured.build_id = keep(self, measured->build_id);
  g_hash_table_insert(self->module_ids, (gpointer)module.key, GUINT_TO_POINTER(self->modules->len));
  g_ptr_array_add(self->modules, g_memdup2(&module, sizeof module));
  return self->modules->len - 1;
}

guint32 sonde_survey_add_path(SondeSurvey *self, const SondeRunPath *path) {
  guint32 id = sonde_interner_add(self->paths, path);
  if (id == self->loads->len)
    g_array_set_size(self->loads, id + 1);
  return id;
}

SondeRunProcess *sonde_survey_add_process(SondeSurvey *self, guint file) {
  SondeRunProcess *process = g_new(SondeRunProcess, 1);
  *process = (SondeRunProcess){&g_array_index(self->files, SondeMeasurementFile, file),
                               g_hash_table_new(g_str_hash, g_str_equal), .first_ns = G_MAXUINT64,
                               .stays = g_array_new(FALSE, FALSE, sizeof(SondeRunStay))};
  g_ptr_array_add(self->processes, process);
  return process;
}

void sonde_survey_add_fact(SondeSurvey *self, SondeRunProcess *process, const char *key,
                           const char *value) {
  g_hash_table_insert(process->facts, keep(self, key), keep(self, value));
}

static void free_process(gpointer process) {
  g_hash_table_unref(((SondeRunProcess *)process)->facts);
  g_array_unref(((SondeRunProcess *)process)->stays);
  g_free(process);
}

static void free_module(gpointer data) {
  SondeRunModule *module = data;
  if (module)
    g_clear_pointer(&module->structure, sonde_structure_free);
  g_free(module);
}

SondeSurvey *sonde_survey_new(const GArray *files, guint member, guint team_size,
                              const SondeJob *job, GError **error) {
  g_autoptr(SondeSurvey) self = g_new(SondeSurvey, 1);
  *self = (SondeSurvey){.files = files,
                        .strings = g_string_chunk_new(1 << 14),
                        .processes = g_ptr_array_new_with_free_func(free_process),
                        .metrics = g_array_new(FALSE, FALSE, sizeof(SondeRunMetric)),
                        .modules = g_ptr_array_new_with_free_func(free_module),
                        .module_ids = g_hash_table_new(g_str_hash, g_str_equal),
                        .paths = sonde_interner_new(sizeof(SondeRunPath)),
                        .loads = g_array_new(FALSE, TRUE, sizeof(SondePathLoad)),
                        .damages = g_ptr_array_new_with_free_func(g_free),
                        .structures = g_ptr_array_new()};
  g_ptr_array_add(self->modules, NULL);
  sonde_survey_add_path(self, &(SondeRunPath){0});
  const SondeMeasurementFile *all = (const SondeMeasurementFile *)files->data;
  guint64 total = 0, before = 0;
  for (guint i = 0; i < files->len; i++) {
    total += all[i].bytes;
    self->n_runs = all[i].run + 1;
  }
  for (guint i = 0; i < files->len; before += all[i++].bytes)
    if (sonde_team_choose_member(team_size, before, total) == member &&
        (!sonde_job_advance(job, _("Reading measurements"), before * team_size, total, error) ||
         !sonde_survey_read_file(self, i, error)))
      return NULL;
  return g_steal_pointer(&self);
}

void sonde_survey_free(SondeSurvey *self) {
  g_ptr_array_unref(self->processes);
  g_array_unref(self->metrics);
  g_ptr_array_unref(self->modules);
  g_hash_table_unref(self->module_ids);
  sonde_interner_free(self->paths);
  g_array_unref(self->loads);
  g_ptr_array_unref(self->damages);
  g_ptr_array_unref(self->structures);
  g_string_chunk_free(self->strings);
  g_free(self);
}

static int compare_processes(gconstpointer a, gconstpointer b) {
  const SondeRunProcess *x = *(SondeRunProcess *const *)a, *y = *(SondeRunProcess *const *)b;
  if (x->rank != y->rank)
    return x->rank < y->rank ? -1 : 1;
  gint64 x_start = (gint64)x->first_ns + x->shift_ns, y_start = (gint64)y->first_ns + y->shift_ns;
  return x_start != y_start ? (x_start < y_start ? -1 : 1) : strcmp(x->file->path, y->file->path);
}

static void number_hosts(SondeSurvey *self) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < self->processes->len; i++) {
    SondeRunProcess *process = self->processes->pdata[i];
    gpointer name = (gpointer)sonde_run_process_get_fact(process, "host");
    if (!g_hash_table_contains(numbers, name))
      g_hash_table_insert(numbers, name, GUINT_TO_POINTER(g_hash_table_size(numbers)));
    process->host = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
  }
}

static void request_structures(SondeSurvey *self) {
  for (guint id = 1; id < self->modules->len; id++) {
    SondeRunModule *module = self->modules->pdata[id];
    const SondeMeasuredModule *measured = &module->measured;
    if (measured->kind != SONDE_MODULE_FILE && measured->kind != SONDE_MODULE_VDSO)
      continue;
    module->structure = sonde_structure_new(&(SondeBinaryIdentity){
        module->binary, measured->build_id, measured->bytes, measured->modified_ns});
    g_ptr_array_add(self->structures, module->structure);
  }
  const SondeRunPath *paths = sonde_interner_get_keys(self->paths);
  for (guint id = 1; id < self->loads->len; id++) {
    const SondeRunModule *module = self->modules->pdata[paths[id].module];
    if (!module || !module->structure)
      continue;
    sonde_structure_request(module->structure, paths[id].module_offset);
    if (g_array_index(self->loads, SondePathLoad, id).n_samples)
      sonde_structure_request_listing(module->structure, paths[id].module_offset);
  }
}

void sonde_survey_conclude(SondeSurvey *self) {
  for (guint i = 0; i < self->processes->len; i++) {
    SondeRunProcess *process = self->processes->pdata[i];
    gint64 rank = sonde_run_process_get_number(process, "rank");
    process->rank = CLAMP(rank, -1, G_MAXINT32);
    process->last_ns =
        MAX((gint64)process->last_ns, sonde_run_process_get_number(process, "end_ns"));
  }
  sonde_align_clocks(self);
  g_ptr_array_sort(self->processes, compare_processes);
  number_hosts(self);
  request_structures(self);
}
