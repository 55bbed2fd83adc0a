#include "survey.h"

#include "clocks.h"
#include "record/measurement-reader.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

static void clear_file(gpointer file) {
  g_free(((SondeMeasurementFile *)file)->path);
}

static void list_folder(const char *path, guint run, GArray *files, guint64 *total_bytes) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    GStatBuf status;
    if (g_str_has_suffix(name, SONDE_MEASUREMENT_SUFFIX) && g_stat(inner, &status) == 0 &&
        S_ISREG(status.st_mode)) {
      g_array_append_vals(files,
                          &(SondeMeasurementFile){g_steal_pointer(&inner), status.st_size, run}, 1);
      *total_bytes += status.st_size;
    }
  }
}

GArray *sonde_list_measurements(const char *folder, guint64 *total_bytes) {
  GArray *files = g_array_new(FALSE, FALSE, sizeof(SondeMeasurementFile));
  g_array_set_clear_func(files, clear_file);
  *total_bytes = 0;
  for (guint run = 0;; run++) {
    g_autofree char *path = sonde_dup_measurements_path(folder, run);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
      return files;
    list_folder(path, run, files, total_bytes);
  }
}

char *sonde_dup_measurements_path(const char *folder, guint run) {
  return run ? g_strdup_printf("%s/" SONDE_MEASUREMENTS_FOLDER "/run-%u", folder, run + 1)
             : g_build_filename(folder, SONDE_MEASUREMENTS_FOLDER, NULL);
}

const char *sonde_run_process_get_fact(const SondeRunProcess *process, const char *key) {
  const char *value = g_hash_table_lookup(process->facts, key);
  return value ? value : "";
}

gint64 sonde_run_process_get_number(const SondeRunProcess *process, const char *key) {
  gint64 number = g_ascii_strtoll(sonde_run_process_get_fact(process, key), NULL, 10);
  return CLAMP(number, G_MININT64 / 4, G_MAXINT64 / 4);
}

// Until a sample has fallen on it.
typedef struct {
  SondeStructure *structure;
  guint64 module_offset;
} Place;

typedef struct {
  SondeSurvey *survey;
  SondeRunProcess *process;
  GArray *places; // By node.
} Reader;

static void take_fact(gpointer data, const char *key, const char *value) {
  g_hash_table_insert(((Reader *)data)->process->facts, g_utf8_make_valid(key, -1),
                      g_utf8_make_valid(value, -1));
}

static void free_module(gpointer data) {
  SondeRunModule *module = data;
  g_free(module->name);
  g_clear_pointer(&module->structure, sonde_structure_free);
  g_free(module);
}

static SondeRunModule *new_module(const Reader *reader, const SondeMeasuredModule *measured) {
  SondeRunModule *module = g_new0(SondeRunModule, 1);
  module->kind = measured->kind;
  module->name = g_strdup(measured->kind == SONDE_MODULE_VDSO ? "[vdso]" : measured->path);
  if (measured->kind == SONDE_MODULE_REGION || measured->kind == SONDE_MODULE_PRELOAD)
    return module;
  g_autofree char *folder = g_path_get_dirname(reader->process->file->path);
  g_autofree char *beside = g_build_filename(folder, measured->path, NULL);
  module->structure = sonde_structure_new(
      &(SondeBinaryIdentity){measured->kind == SONDE_MODULE_VDSO ? beside : measured->path,
                             measured->build_id, measured->bytes, measured->modified_ns});
  g_ptr_array_add(reader->survey->structures, module->structure);
  return module;
}

static void take_module(gpointer data, const SondeMeasuredModule *measured) {
  const Reader *reader = data;
  g_autofree char *key = sonde_measured_module_dup_key(measured);
  SondeRunModule *module = g_hash_table_lookup(reader->survey->modules, key);
  if (!module) {
    module = new_module(reader, measured);
    g_hash_table_insert(reader->survey->modules, g_steal_pointer(&key), module);
  }
  g_ptr_array_add(reader->process->modules, module);
}

static void take_node(gpointer data, guint32, guint32 module_id, guint64 module_offset) {
  const Reader *reader = data;
  const SondeRunModule *module = reader->process->modules->pdata[module_id];
  Place place = {module ? module->structure : NULL, module_offset};
  g_array_append_val(reader->places, place);
  if (place.structure)
    sonde_structure_request(place.structure, module_offset);
}

static void take_time(gpointer data, guint32, guint64 time_ns) {
  SondeRunProcess *process = ((Reader *)data)->process;
  process->first_ns = MIN(process->first_ns, time_ns);
  process->last_ns = MAX(process->last_ns, time_ns);
}

static void take_sample(gpointer data, guint32 thread, guint32, guint64 time_ns, guint64,
                        guint32 node) {
  take_time(data, thread, time_ns);
  Place *place = &g_array_index(((Reader *)data)->places, Place, node);
  if (place->structure)
    sonde_structure_request_listing(g_steal_pointer(&place->structure), place->module_offset);
}

static void free_process(gpointer data) {
  SondeRunProcess *process = data;
  g_hash_table_unref(process->facts);
  g_ptr_array_unref(process->modules);
  g_free(process);
}

static gboolean read_process(SondeSurvey *self, const SondeMeasurementFile *file, GError **error) {
  static const SondeMeasurementVisitor visitor = {.fact = take_fact,
                                                  .module = take_module,
                                                  .node = take_node,
                                                  .thread = take_time,
                                                  .thread_end = take_time,
                                                  .sample = take_sample};
  SondeRunProcess *process = g_new0(SondeRunProcess, 1);
  process->file = file;
  process->facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  process->modules = g_ptr_array_new();
  process->first_ns = G_MAXUINT64;
  g_ptr_array_add(process->modules, NULL);
  g_autoptr(GError) failure = NULL;
  g_autoptr(GArray) places = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Place)), 1);
  sonde_measurement_read(file->path, file->bytes, &visitor, &(Reader){self, process, places},
                         &failure);
  if (process->first_ns <= process->last_ns) {
    gint64 rank = sonde_run_process_get_number(process, "rank");
    process->rank = CLAMP(rank, -1, G_MAXINT32);
    process->last_ns =
        MAX((gint64)process->last_ns, sonde_run_process_get_number(process, "end_ns"));
    g_ptr_array_add(self->processes, process);
  } else {
    free_process(process);
  }
  self->n_runs = MAX(self->n_runs, file->run + 1);
  if (failure && !g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  if (failure)
    g_ptr_array_add(self->damages, g_strdup(failure->message));
  return TRUE;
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
    if (!g_hash_table_contains(numbers, name)) {
      g_hash_table_insert(numbers, name, GUINT_TO_POINTER(self->hosts->len));
      g_ptr_array_add(self->hosts, name);
    }
    process->host = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
  }
}

SondeSurvey *sonde_survey_new(const GArray *files, const SondeJob *job, GError **error) {
  g_autoptr(SondeSurvey) self = g_new0(SondeSurvey, 1);
  self->processes = g_ptr_array_new_with_free_func(free_process);
  self->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
  self->structures = g_ptr_array_new();
  self->hosts = g_ptr_array_new();
  self->damages = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < files->len; i++)
    if (!sonde_job_advance(job, _("Reading measurements"), i, files->len, error) ||
        !read_process(self, &g_array_index(files, SondeMeasurementFile, i), error))
      return NULL;
  sonde_align_clocks(self);
  g_ptr_array_sort(self->processes, compare_processes);
  number_hosts(self);
  return g_steal_pointer(&self);
}

void sonde_survey_free(SondeSurvey *self) {
  g_ptr_array_unref(self->processes);
  g_hash_table_unref(self->modules);
  g_ptr_array_unref(self->structures);
  g_ptr_array_unref(self->hosts);
  g_ptr_array_unref(self->damages);
  g_free(self);
}
