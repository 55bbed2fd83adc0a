#include "database-private.h"

#include "file-tree.h"

#include <glib/gi18n.h>
#include <unistd.h>

static void clear(gpointer data) {
  SondeDatabase *self = data;
  g_free(self->folder);
  g_free(self->origin);
  sonde_mapped_file_clear(&self->meta);
  sonde_mapped_file_clear(&self->profile);
  sonde_mapped_file_clear(&self->cct);
  sonde_mapped_file_clear(&self->trace);
  g_clear_pointer(&self->weights, g_mapped_file_unref);
  g_clear_pointer(&self->tallies, g_mapped_file_unref);
  g_ptr_array_unref(self->subjects);
  g_clear_pointer(&self->facts, sonde_facts_free);
  g_ptr_array_unref(self->repaired_strings);
  g_ptr_array_unref(self->id_names);
  g_ptr_array_unref(self->notes);
  GArray *arrays[] = {self->metrics,   self->metric_ids,   self->modules,
                      self->files,     self->functions,    self->contexts,
                      self->profiles,  self->profile_data, self->profile_by_stored_index,
                      self->stored_ids};
  for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_free(self->context_by_stored_id);
  g_free(self->context_by_traced_id);
  g_free(self->metric_by_profile_id);
  g_free(self->metric_by_summary_id);
}

static SondeDatabase *new_empty(const char *folder, const char *origin) {
  SondeDatabase *self = g_atomic_rc_box_new0(SondeDatabase);
  self->folder = g_strdup(folder);
  self->origin = g_strdup(origin);
  self->stored_ids = g_array_new(FALSE, FALSE, sizeof(guint32));
  self->repaired_strings = g_ptr_array_new_with_free_func(g_free);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  self->subjects = g_ptr_array_new();
  self->id_names = g_ptr_array_new();
  self->metrics = g_array_new(FALSE, TRUE, sizeof(SondeMetric));
  self->metric_ids = g_array_new(FALSE, TRUE, sizeof(SondeMetricIds));
  self->modules = g_array_new(FALSE, TRUE, sizeof(const char *));
  self->files = g_array_new(FALSE, TRUE, sizeof(SondeSourceFile));
  self->functions = g_array_new(FALSE, TRUE, sizeof(SondeFunction));
  self->contexts = g_array_new(FALSE, TRUE, sizeof(SondeContext));
  self->profiles = g_array_new(FALSE, TRUE, sizeof(SondeProfile));
  self->profile_data = g_array_new(FALSE, TRUE, sizeof(SondeProfileData));
  self->profile_by_stored_index = g_array_new(FALSE, TRUE, sizeof(guint32));
  return self;
}

SondeDatabase *sonde_database_ref(SondeDatabase *self) {
  return g_atomic_rc_box_acquire(self);
}

void sonde_database_unref(SondeDatabase *self) {
  g_atomic_rc_box_release_full(self, clear);
}

const char *sonde_database_read_string(SondeDatabase *self, guint64 at) {
  const char *text = sonde_mapped_file_get_string(&self->meta, at);
  if (!text || g_utf8_validate(text, -1, NULL))
    return text;
  char *repaired = g_utf8_make_valid(text, -1);
  g_ptr_array_add(self->repaired_strings, repaired);
  return repaired;
}

static void explain_missing_meta(const char *folder, GError **error) {
  const char *format =
      _("“%s” is not a profile: it holds no measurements, meta.db or experiment.xml");
  if (!g_file_test(folder, G_FILE_TEST_EXISTS))
    format = _("“%s” does not exist");
  else if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
    format = _("“%s” is a file, and lies in no profile’s folder");
  else if (!g_file_test(folder, G_FILE_TEST_IS_EXECUTABLE))
    format =
        _("You do not have permission to read “%s”. Its owner can share it with “chmod -R go+rX”");
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, format, folder);
}

void sonde_database_add_damage(SondeDatabase *self, const char *note) {
  g_ptr_array_insert(self->notes, (gint)self->n_damages++, g_utf8_make_valid(note, -1));
}

static gboolean read_facts(SondeDatabase *self, GError **error) {
  if (!sonde_folder_holds(self->folder, SONDE_FACTS_FILE))
    return TRUE;
  if (!(self->facts = sonde_facts_load(self->folder, error)))
    return FALSE;
  const V4Metrics *metrics =
      sonde_mapped_file_get_section(&self->meta, V4_META_METRICS, sizeof *metrics);
  if (self->facts->meta_bytes != self->meta.size ||
      (metrics && metrics->n_metrics != self->facts->metrics->len)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("“%s” is not the one that “%s” describes"), self->meta.path, SONDE_FACTS_FILE);
    return FALSE;
  }
  for (guint i = 0; i < self->facts->notes->len; i++)
    g_ptr_array_add(self->notes, g_strdup(self->facts->notes->pdata[i]));
  return TRUE;
}

static void drop_facts(SondeDatabase *self) {
  g_clear_pointer(&self->facts, sonde_facts_free);
}

static gboolean read_cct(SondeDatabase *self, GError **error) {
  return sonde_mapped_file_open(&self->cct, self->folder, V4_CCT, error) &&
         sonde_database_check_cct(self, error);
}

static void drop_cct(SondeDatabase *self) {
  sonde_mapped_file_clear(&self->cct);
}

static gboolean read_time(SondeDatabase *self, GError **error) {
  if (!sonde_folder_holds(self->folder, V4_TRACE->name) &&
      !(self->facts && self->facts->trace_bytes))
    return TRUE;
  return sonde_mapped_file_open(&self->trace, self->folder, V4_TRACE, error) &&
         sonde_database_read_traces(self, error) && sonde_database_read_tallies(self, error);
}

// A range of time needs the trace, its weights and the tallies alike.
static void drop_time(SondeDatabase *self) {
  sonde_mapped_file_clear(&self->trace);
  g_ptr_array_set_size(self->subjects, 0);
  g_clear_pointer(&self->weights, g_mapped_file_unref);
  g_clear_pointer(&self->tallies, g_mapped_file_unref);
  self->n_trace_elements = 0;
  for (guint i = 0; i < self->profile_data->len; i++) {
    SondeProfileData *data = &g_array_index(self->profile_data, SondeProfileData, i);
    *data = (SondeProfileData){data->info};
  }
}

// `loss` is a translated format that takes the cause. Only a file of a newer Sonde's is an error.
static gboolean read_or_drop(SondeDatabase *self, gboolean (*read)(SondeDatabase *, GError **),
                             void (*drop)(SondeDatabase *), const char *loss, GError **error) {
  g_autoptr(GError) failure = NULL;
  if (read(self, &failure))
    return TRUE;
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_autofree char *note = g_strdup_printf(loss, failure->message);
  sonde_database_add_damage(self, note);
  drop(self);
  return TRUE;
}

static gboolean check_depth(const SondeDatabase *self, GError **error) {
  const SondeContext *contexts = (const SondeContext *)self->contexts->data;
  // The contexts are in depth-first order, so only the current path need be counted.
  for (guint32 id = 1, depth = 0; id < self->contexts->len; id++) {
    for (guint32 left = id - 1; left != contexts[id].parent; left = contexts[left].parent)
      depth--;
    if (++depth > SONDE_MOST_DEPTH) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                  _("“%s” has a tree deeper than the %d levels that Sonde takes"), self->origin,
                  SONDE_MOST_DEPTH);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean check_size(const SondeDatabase *self, GError **error) {
  if ((guint64)self->metrics->len * self->contexts->len <= SONDE_MOST_VALUES)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
              _("“%s” has %u metrics in each of %u contexts, and Sonde takes at most %d values"),
              self->origin, self->metrics->len, self->contexts->len, SONDE_MOST_VALUES);
  return FALSE;
}

SondeDatabase *sonde_database_open(const char *folder, GError **error) {
  return sonde_database_open_made_from(folder, folder, error);
}

SondeDatabase *sonde_database_open_made_from(const char *folder, const char *origin,
                                             GError **error) {
  if (!sonde_folder_holds(folder, V4_META->name)) {
    explain_missing_meta(folder, error);
    return NULL;
  }
  g_autoptr(SondeDatabase) self = new_empty(folder, origin);
  gboolean ok =
      sonde_mapped_file_open(&self->meta, folder, V4_META, error) &&
      sonde_mapped_file_open(&self->profile, folder, V4_PROFILE, error) &&
      read_or_drop(self, read_facts, drop_facts,
                   _("%s. The run is shown without its units, weights and audit."), error) &&
      read_or_drop(self, read_cct, drop_cct,
                   _("%s. The run is shown without statistics across its ranks."), error) &&
      sonde_database_read_metrics(self, error) && sonde_database_read_tree(self, error) &&
      sonde_database_read_profiles(self, error) && check_size(self, error) &&
      check_depth(self, error) &&
      read_or_drop(self, read_time, drop_time, _("%s. The run is shown without its trace."), error);
  return ok ? g_steal_pointer(&self) : NULL;
}

const char *sonde_database_get_folder(const SondeDatabase *self) {
  return self->origin;
}

const char *sonde_database_get_files_folder(const SondeDatabase *self) {
  return self->folder;
}

gboolean sonde_database_is_writable(const SondeDatabase *self) {
  g_autofree char *own = g_build_filename(self->origin, "sonde", NULL);
  return self->facts && g_str_equal(self->folder, self->origin) && access(own, W_OK) == 0 &&
         !g_file_test(own, G_FILE_TEST_IS_SYMLINK);
}

const char *sonde_database_get_title(const SondeDatabase *self) {
  return self->title;
}

const SondeFacts *sonde_database_get_facts(const SondeDatabase *self) {
  return self->facts;
}

const GPtrArray *sonde_database_get_notes(const SondeDatabase *self) {
  return self->notes;
}

static const void *get_elements(const GArray *array, guint *count) {
  if (count)
    *count = array->len;
  return array->data;
}

const SondeMetric *sonde_database_get_metrics(const SondeDatabase *self, guint *count) {
  return get_elements(self->metrics, count);
}

const SondeProfile *sonde_database_get_profiles(const SondeDatabase *self, guint *count) {
  return get_elements(self->profiles, count);
}

const SondeContext *sonde_database_get_contexts(const SondeDatabase *self, guint *count) {
  return get_elements(self->contexts, count);
}

const char *sonde_database_get_module(const SondeDatabase *self, guint32 id) {
  return g_array_index(self->modules, const char *, id);
}

const SondeSourceFile *sonde_database_get_file(const SondeDatabase *self, guint32 id) {
  return &g_array_index(self->files, SondeSourceFile, id);
}

const SondeFunction *sonde_database_get_function(const SondeDatabase *self, guint32 id) {
  return &g_array_index(self->functions, SondeFunction, id);
}

char *sonde_database_dup_source_copy(const SondeDatabase *self, guint32 file) {
  const char *copy = sonde_database_get_file(self, file)->copy;
  return copy ? sonde_dup_path_within(self->folder, copy) : NULL;
}
