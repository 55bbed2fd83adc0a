#include "analysis.h"

#include "audit.h"
#include "database/legacy.h"
#include "file-error.h"
#include "file-tree.h"
#include "landing.h"
#include "machine-code.h"
#include "provenance.h"
#include "sources.h"
#include "teamwork.h"
#include "user-folder.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

typedef struct {
  const char *folder;
  const char *const *earlier; // The runs that the measurements come from.
  const SondeAnalysisOptions *options;
  const SondeJob *job;
  GArray *files;
  guint64 bytes;
} Analysis;

static void clear_analysis(Analysis *self) {
  g_array_unref(self->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, clear_analysis)

static Analysis prepare(const char *folder, const char *const *earlier,
                        const SondeAnalysisOptions *options, const SondeJob *job) {
  static const SondeAnalysisOptions defaults;
  Analysis self = {folder, earlier, options ? options : &defaults, job, NULL, 0};
  self.files = sonde_list_measurements(folder, self.options->known_files, &self.bytes);
  return self;
}

static gboolean has_measurements_folder(const char *folder) {
  g_autofree char *path = sonde_dup_measurements_path(folder, 0);
  return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gboolean refuse_empty(const char *folder, const SondeSurvey *survey, GError **error) {
  if (survey && survey->damages->len)
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, survey->damages->pdata[0]);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                g_file_test(folder, G_FILE_TEST_EXISTS) ? _("“%s” holds no measurements of Sonde’s")
                                                        : _("“%s” does not exist"),
                folder);
  return FALSE;
}

static double count_flaws(const SondeFacts *facts) {
  g_autoptr(GPtrArray) missing = sonde_facts_list_strings(facts, "unavailable_modules");
  return missing->len + sonde_facts_get_number(facts, "damaged_files");
}

static gboolean check_improves_on(const Analysis *self, const SondeFacts *new_facts,
                                  const SondeDatabase *old, GError **error) {
  const SondeFacts *old_facts = old ? sonde_database_get_facts(old) : NULL;
  if (!old_facts || self->bytes > old_facts->measurement_bytes ||
      (self->bytes == old_facts->measurement_bytes &&
       count_flaws(new_facts) <= count_flaws(old_facts)))
    return TRUE;
  g_autoptr(GString) causes = g_string_new(NULL);
  if (self->bytes < old_facts->measurement_bytes)
    g_string_append_printf(causes, " %s", _("Some of its measurements have gone."));
  for (guint i = 0; i < new_facts->notes->len; i++)
    if (!g_ptr_array_find_with_equal_func(old_facts->notes, new_facts->notes->pdata[i], g_str_equal,
                                          NULL))
      g_string_append_printf(causes, " %s", (char *)new_facts->notes->pdata[i]);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
              _("“%s” keeps its database, which is better than a new one would be.%s"),
              self->folder, causes->str);
  return FALSE;
}

static gboolean build(const Analysis *self, const char *draft, const SondeDatabase *old,
                      GError **error) {
  g_autoptr(SondeSurvey) survey =
      sonde_survey_together(self->options->team, self->files, self->job, error);
  if (!survey)
    return FALSE;
  if (!survey->processes->len)
    return refuse_empty(self->folder, survey, error);
  g_autoptr(SondeBuilder) builder = sonde_builder_new(draft, error);
  if (!builder || !sonde_structures_analyze(survey->structures, self->job, error))
    return FALSE;
  g_autoptr(SondeContextMap) map = sonde_context_map_new(builder);
  SondeSampleCounts counts = {0};
  g_autoptr(GVariant) plan = sonde_plan_new(survey, builder, map, &counts, error);
  if (!plan ||
      !sonde_attribute_together(self->options->team, plan, builder, draft, self->job, error))
    return FALSE;

  const SondeRunProcess *first = survey->processes->pdata[0];
  SondeFacts *facts = sonde_builder_get_facts(builder);
  facts->command = g_strdup(sonde_run_process_get_fact(first, "command"));
  facts->start_ns = survey->start_ns;
  facts->end_ns = survey->end_ns;
  facts->samples = counts.n_samples;
  facts->measurement_bytes = self->bytes;
  sonde_audit_run(facts, survey, &counts);
  return check_improves_on(self, facts, old, error) &&
         sonde_job_advance(self->job, _("Writing the database"), 0, 1, error) &&
         sonde_copy_sources(builder, sonde_context_map_get_files(map), self->earlier, self->options,
                            self->options->is_just_recorded ||
                                sonde_is_users_recording(survey, self->earlier, draft),
                            error) &&
         sonde_save_machine_code(survey, draft, error) &&
         sonde_builder_finish(builder, sonde_run_process_get_fact(first, "program"), error);
}

static SondeDatabase *analyze(const Analysis *self, SondeLanding *landing, const char *target,
                              const SondeDatabase *old, GError **error) {
  const char *draft = sonde_landing_begin(landing, error);
  return draft && build(self, draft, old, error) && sonde_landing_commit(landing, error)
             ? sonde_database_open_made_from(target, self->folder, error)
             : NULL;
}

static gboolean is_current(const Analysis *self, const SondeDatabase *database) {
  const SondeFacts *facts = sonde_database_get_facts(database);
  return !facts || facts->measurement_bytes >= self->bytes;
}

// `failure` stays NULL where there is no database, or only one of an earlier state of the run.
static SondeDatabase *open_if_current(const Analysis *self, const char *target, GError **failure) {
  g_autofree char *meta = g_build_filename(target, "meta.db", NULL);
  if (!g_file_test(meta, G_FILE_TEST_EXISTS))
    return NULL;
  g_autoptr(SondeDatabase) database = sonde_database_open_made_from(target, self->folder, failure);
  return database && is_current(self, database) ? g_steal_pointer(&database) : NULL;
}

// For a database made from `folder`, as long as `watched` stays as it is.
static char *make_cache_folder(const char *folder, const char *watched) {
  g_autofree char *cache = sonde_make_cache_folder(folder),
                  *stamp = sonde_dup_folder_stamp(watched);
  g_autofree char *name = g_strconcat(stamp, "-" SONDE_LEGACY_IMPORT_VERSION, NULL);
  g_autofree char *all = g_build_filename(cache, "databases", NULL);
  if (!sonde_folder_holds(all, name))
    sonde_remove_tree(all);
  char *path = g_build_filename(all, name, NULL);
  g_mkdir_with_parents(path, 0700);
  return path;
}

static SondeDatabase *open_legacy(const char *folder, const SondeJob *job, GError **error) {
  g_autofree char *target = make_cache_folder(folder, folder);
  g_autoptr(SondeLanding) landing = sonde_landing_new(target, job, error);
  if (!landing)
    return NULL;
  SondeDatabase *database = sonde_database_open_made_from(target, folder, NULL);
  const char *draft = database ? NULL : sonde_landing_begin(landing, error);
  g_autofree char *damage = NULL;
  if (draft && sonde_import_legacy(folder, draft, &damage, job, error) &&
      sonde_landing_commit(landing, error))
    database = sonde_database_open_made_from(target, folder, error);
  // The cache has no place for the note, so such an import is not kept.
  if (database && damage) {
    g_autofree char *meta = g_build_filename(target, "meta.db", NULL);
    sonde_database_add_damage(database, damage);
    g_unlink(meta);
  }
  return database;
}

static gboolean is_run(const char *folder) {
  return sonde_folder_holds(folder, "meta.db") || sonde_folder_holds(folder, SONDE_LEGACY_FILE) ||
         has_measurements_folder(folder);
}

char *sonde_find_run_folder(const char *path) {
  static const char *const parts[] = {SONDE_MEASUREMENTS_FOLDER, "metrics", "sonde", "src", NULL};
  if (is_run(path) || !g_file_test(path, G_FILE_TEST_EXISTS))
    return g_strdup(path);
  g_autofree char *inner = g_canonicalize_filename(path, NULL);
  for (gboolean is_file = !g_file_test(path, G_FILE_TEST_IS_DIR); inner[1]; is_file = FALSE) {
    g_autofree char *name = g_path_get_basename(inner), *outer = g_path_get_dirname(inner);
    if ((is_file || g_strv_contains(parts, name)) && is_run(outer))
      return g_steal_pointer(&outer);
    g_free(inner);
    inner = g_steal_pointer(&outer);
  }
  return g_strdup(path);
}

// `failure` is for a database that is there and cannot be opened.
static SondeDatabase *open_or_analyze(const Analysis *self, gboolean in_cache, GError **failure,
                                      GError **error) {
  g_autofree char *measurements = sonde_dup_measurements_path(self->folder, 0);
  g_autofree char *target =
      in_cache ? make_cache_folder(self->folder, measurements) : g_strdup(self->folder);
  g_autoptr(SondeLanding) landing = sonde_landing_new(target, self->job, error);
  SondeDatabase *database = landing ? open_if_current(self, target, failure) : NULL;
  return database || !landing || (failure && *failure)
             ? database
             : analyze(self, landing, target, NULL, error);
}

SondeDatabase *sonde_open_run(const char *path, const SondeAnalysisOptions *options,
                              const SondeJob *job, GError **error) {
  g_autofree char *folder = sonde_find_run_folder(path);
  if (sonde_folder_holds(folder, SONDE_LEGACY_FILE) && !sonde_folder_holds(folder, "meta.db"))
    return open_legacy(folder, job, error);
  const char *const earlier[] = {folder, NULL};
  g_auto(Analysis) self = prepare(folder, earlier, options, job);
  if (!self.files->len)
    return sonde_database_open(folder, error);
  g_autoptr(GError) failure = NULL;
  gboolean is_writable = access(folder, W_OK) == 0;
  SondeDatabase *database = is_writable ? NULL : open_if_current(&self, folder, &failure);
  if (!database && !failure)
    database = open_or_analyze(&self, !is_writable, is_writable ? &failure : NULL, error);
  if (!failure)
    return database;
  // The damaged files stay: they may have names that the binaries no longer give.
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED) ||
      !(database = open_or_analyze(&self, TRUE, NULL, NULL))) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  g_autofree char *note = g_strdup_printf(
      _("%s. The run is shown from its measurements, and “sonde analyze” mends it."),
      failure->message);
  sonde_database_add_damage(database, note);
  return database;
}

SondeDatabase *sonde_analyze_run(const char *folder, const SondeAnalysisOptions *options,
                                 const SondeJob *job, GError **error) {
  const char *const earlier[] = {folder, NULL};
  g_auto(Analysis) self = prepare(folder, earlier, options, job);
  if (!self.files->len) {
    refuse_empty(folder, NULL, error);
    return NULL;
  }
  g_autoptr(SondeLanding) landing = sonde_landing_new(folder, job, error);
  if (!landing)
    return NULL;
  g_autoptr(GError) failure = NULL;
  g_autoptr(SondeDatabase) old = sonde_database_open(folder, &failure);
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  return analyze(&self, landing, folder, old, error);
}

static gboolean copy_measurements(const char *from, const char *to, GError **error) {
  g_autoptr(GDir) folder = g_dir_open(from, 0, error);
  if (!folder)
    return FALSE;
  if (g_mkdir(to, 0777) != 0)
    return sonde_set_file_error(error, _("Cannot make the folder “%s”: %s"), to);
  for (const char *name; (name = g_dir_read_name(folder));) {
    if (!g_str_has_suffix(name, SONDE_MEASUREMENT_SUFFIX) && !g_str_has_prefix(name, "vdso-"))
      continue;
    g_autoptr(GFile) source = g_file_new_build_filename(from, name, NULL);
    g_autoptr(GFile) copy = g_file_new_build_filename(to, name, NULL);
    // A link that someone has sent may lead to any of the user's files.
    if (g_file_query_file_type(source, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL) !=
        G_FILE_TYPE_REGULAR) {
      g_set_error(
          error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
          _("“%s” is no ordinary file, so it is not copied. Put the measurement itself there"),
          g_file_peek_path(source));
      return FALSE;
    }
    if (!g_file_copy(source, copy, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean gather_runs(const char *const *folders, const char *output, GError **error) {
  for (const char *const *folder = folders; *folder; folder++)
    if (!has_measurements_folder(*folder))
      return refuse_empty(*folder, NULL, error);
  g_autoptr(GPtrArray) origins = sonde_list_measurement_folders(folders);
  for (guint run = 0; run < origins->len; run++) {
    g_autofree char *to = sonde_dup_measurements_path(output, run);
    if (!copy_measurements(origins->pdata[run], to, error))
      return FALSE;
  }
  return TRUE;
}

SondeDatabase *sonde_join_runs(const char *const *folders, const char *output,
                               const SondeAnalysisOptions *options, const SondeJob *job,
                               GError **error) {
  if (g_mkdir(output, SONDE_RUN_MODE) != 0) {
    sonde_set_file_error(error, _("Cannot make the folder “%s”: %s"), output);
    return NULL;
  }
  SondeDatabase *database = NULL;
  if (gather_runs(folders, output, error)) {
    g_auto(Analysis) self = prepare(output, folders, options, job);
    g_autoptr(SondeLanding) landing = sonde_landing_new(output, job, error);
    database = landing ? analyze(&self, landing, output, NULL, error) : NULL;
  }
  if (!database)
    sonde_remove_tree(output);
  return database;
}
