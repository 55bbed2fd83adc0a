#include "builder-private.h"

#include <glib/gstdio.h>

void sonde_cost_table_init(SondeCostTable *table) {
  table->keys = sonde_interner_new(sizeof(guint64));
  table->weights = g_array_new(FALSE, TRUE, sizeof(guint64));
}

void sonde_cost_table_clear(SondeCostTable *table) {
  sonde_interner_free(table->keys);
  g_array_unref(table->weights);
}

void sonde_cost_table_add(SondeCostTable *table, guint32 context, guint32 metric, guint64 weight) {
  guint32 id = sonde_interner_add(table->keys, &(guint64){(guint64)context << 32 | metric});
  if (id == table->weights->len)
    g_array_append_val(table->weights, weight);
  else
    g_array_index(table->weights, guint64, id) += weight;
}

static void free_profile(gpointer data) {
  SondeProfileBuilder *profile = data;
  sonde_cost_table_clear(&profile->costs);
  g_array_unref(profile->elements);
  g_array_unref(profile->spilled_blocks);
  g_array_unref(profile->tallies);
  g_free(profile);
}

// Id 0 stands for none, or for the root.
static SondeInterner *new_table(gsize key_bytes) {
  static const guint64 nothing[4];
  g_assert(key_bytes <= sizeof nothing);
  SondeInterner *table = sonde_interner_new(key_bytes);
  sonde_interner_add(table, nothing);
  return table;
}

SondeBuilder *sonde_builder_new(const char *folder, GError **error) {
  g_autoptr(SondeBuilder) self = g_new0(SondeBuilder, 1);
  self->folder = g_strdup(folder);
  self->facts = sonde_facts_new();
  self->strings = g_string_chunk_new(1 << 16);
  self->modules = new_table(sizeof(const char *));
  self->files = new_table(sizeof(const char *));
  self->functions = new_table(sizeof(SondeFunctionKey));
  self->contexts = new_table(sizeof(SondeContext));
  self->copied_files = g_hash_table_new(NULL, NULL);
  self->open_profiles = g_ptr_array_new_with_free_func(free_profile);
  self->identities = g_array_new(FALSE, FALSE, sizeof(SondeProfile));
  self->infos = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(V4ProfileInfo)), 1);
  self->trace_lines = g_array_new(FALSE, FALSE, sizeof(V4TraceLine));
  self->slot_by_context = g_array_new(FALSE, TRUE, sizeof(guint32));
  self->tally_counts = g_array_new(FALSE, FALSE, sizeof(guint64));
  self->subjects = g_string_new(NULL);
  sonde_cost_table_init(&self->sums);
  self->first_ns = G_MAXUINT64;

  if (!sonde_output_file_begin_v4(&self->profile, folder, V4_PROFILE, V4_PROFILE_SECTIONS, error) ||
      !sonde_output_file_begin_v4(&self->trace, folder, V4_TRACE, 1, error) ||
      !sonde_output_file_open(&self->weights, folder, SONDE_WEIGHTS_FILE, error) ||
      !sonde_output_file_open(&self->tallies, folder, SONDE_TALLIES_FILE, error) ||
      !sonde_output_file_open(&self->spill, folder, "spill", error))
    return NULL;
  g_unlink(self->spill.path);
  return g_steal_pointer(&self);
}

void sonde_builder_free(SondeBuilder *self) {
  g_free(self->folder);
  sonde_facts_free(self->facts);
  g_string_chunk_free(self->strings);
  sonde_interner_free(self->modules);
  sonde_interner_free(self->files);
  sonde_interner_free(self->functions);
  sonde_interner_free(self->contexts);
  g_hash_table_unref(self->copied_files);
  g_ptr_array_unref(self->open_profiles);
  sonde_output_file_clear(&self->profile);
  sonde_output_file_clear(&self->trace);
  sonde_output_file_clear(&self->weights);
  sonde_output_file_clear(&self->spill);
  sonde_output_file_clear(&self->tallies);
  g_array_unref(self->tally_counts);
  g_string_free(self->subjects, TRUE);
  g_array_unref(self->identities);
  g_array_unref(self->infos);
  g_array_unref(self->trace_lines);
  g_array_unref(self->slot_by_context);
  sonde_cost_table_clear(&self->sums);
  g_free(self);
}

SondeFacts *sonde_builder_get_facts(SondeBuilder *self) {
  return self->facts;
}

void sonde_builder_leave_out_side_files(SondeBuilder *self) {
  self->is_import = TRUE;
  g_unlink(self->weights.path);
  g_unlink(self->tallies.path);
}

guint32 sonde_builder_add_metric(SondeBuilder *self, const char *name, const char *unit,
                                 guint64 resolution) {
  GArray *metrics = self->facts->metrics;
  for (guint i = 0; i < metrics->len; i++)
    if (g_str_equal(g_array_index(metrics, SondeMetricFacts, i).name, name))
      return i;
  g_assert(metrics->len < SONDE_MAX_METRICS);
  SondeMetricFacts metric = {g_strdup(name), g_strdup(unit), resolution};
  g_array_append_val(metrics, metric);
  return metrics->len - 1;
}

static guint32 add_path(SondeBuilder *self, SondeInterner *table, const char *path) {
  const char *key = path ? g_string_chunk_insert_const(self->strings, path) : NULL;
  return sonde_interner_add(table, &key);
}

guint32 sonde_builder_add_module(SondeBuilder *self, const char *path) {
  return add_path(self, self->modules, path);
}

guint32 sonde_builder_add_file(SondeBuilder *self, const char *path) {
  return add_path(self, self->files, path);
}

guint32 sonde_builder_add_function(SondeBuilder *self, const SondeFunction *function) {
  SondeFunctionKey key = {.name = g_string_chunk_insert_const(self->strings, function->name),
                          .module_offset = function->module_offset,
                          .module = function->module,
                          .file = function->file,
                          .line = function->line};
  return sonde_interner_add(self->functions, &key);
}

guint32 sonde_builder_add_entry(SondeBuilder *self, SondeEntryType type, const char *name) {
  SondeFunctionKey key = {.name = g_string_chunk_insert_const(self->strings, name),
                          .is_entry = TRUE};
  SondeContext entry = {.kind = SONDE_CONTEXT_ENTRY,
                        .entry_type = type,
                        .function = sonde_interner_add(self->functions, &key)};
  return sonde_interner_add(self->contexts, &entry);
}

guint32 sonde_builder_add_context(SondeBuilder *self, const SondeContext *context) {
  g_assert(context->parent > 0 && context->parent < sonde_interner_get_count(self->contexts));
  return sonde_interner_add(self->contexts, context);
}

char *sonde_builder_dup_copy_path(const char *path) {
  // Resolved against the root, no ".." can lead out of src/.
  g_autofree char *valid = g_utf8_make_valid(path, -1);
  g_autofree char *absolute = g_canonicalize_filename(valid, "/");
  return g_build_filename(g_path_is_absolute(path) ? "src" : "src/.", absolute, NULL);
}

gboolean sonde_builder_copy_source(SondeBuilder *self, guint32 file, GBytes *text,
                                   gboolean is_public, GError **error) {
  const char *const *paths = sonde_interner_get_keys(self->files);
  g_autofree char *name = sonde_builder_dup_copy_path(paths[file]);
  g_auto(SondeOutputFile) copy = {0};
  if (!sonde_output_file_open(&copy, self->folder, name, error))
    return FALSE;
  if (!is_public)
    fchmod(fileno(copy.stream), 0600);
  sonde_output_file_write(&copy, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
  g_hash_table_add(self->copied_files, GUINT_TO_POINTER(file));
  return sonde_output_file_close(&copy, error);
}

SondeProfileBuilder *sonde_builder_begin_profile(SondeBuilder *self, const SondeProfile *who) {
  SondeProfileBuilder *profile = g_new0(SondeProfileBuilder, 1);
  profile->builder = self;
  profile->who = who ? *who : (SondeProfile){0};
  profile->is_nobody = !who;
  sonde_cost_table_init(&profile->costs);
  profile->elements = g_array_new(FALSE, FALSE, sizeof(SondeTraceElement));
  profile->spilled_blocks = g_array_new(FALSE, FALSE, sizeof(guint64));
  profile->tallies = g_array_new(FALSE, FALSE, sizeof(SondeTally));
  g_ptr_array_add(self->open_profiles, profile);
  return profile;
}

void sonde_profile_builder_add_cost(SondeProfileBuilder *profile, guint32 context, guint32 metric,
                                    guint64 weight) {
  if (weight)
    sonde_cost_table_add(&profile->costs, context, metric, weight);
}

void sonde_builder_end_profile(SondeBuilder *self, SondeProfileBuilder *profile) {
  sonde_builder_write_profile(self, profile);
  if (!profile->is_nobody) {
    sonde_builder_write_trace_line(self, profile);
    sonde_builder_write_tallies(self, profile);
  }
  g_ptr_array_remove_fast(self->open_profiles, profile);
}

gboolean sonde_builder_finish(SondeBuilder *self, const char *title, GError **error) {
  g_assert(self->open_profiles->len == 0);
  return sonde_builder_finish_profiles(self, error) && sonde_builder_finish_traces(self, error) &&
         sonde_builder_finish_tallies(self, error) && sonde_builder_write_cct(self, error) &&
         sonde_builder_write_meta(self, title, error) &&
         sonde_builder_write_taxonomy(self, error) &&
         (self->is_import || sonde_facts_save(self->facts, self->folder, error));
}
