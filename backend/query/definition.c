#include "definition.h"

#include "saved.h"

#define KIND "Formula"

static const char *const format_names[] = {"number", "percent", "unit"};

SondeDefinition *sonde_definition_copy(const SondeDefinition *self) {
  SondeDefinition *copy = g_memdup2(self, sizeof *self);
  copy->name = g_strstrip(g_strdup(self->name));
  copy->formula = g_strdup(self->formula);
  copy->unit = g_strstrip(g_strdup(self->unit));
  return copy;
}

void sonde_definition_free(SondeDefinition *self) {
  g_free(self->name);
  g_free(self->formula);
  g_free(self->unit);
  g_free(self);
}

GPtrArray *sonde_definitions_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)sonde_definition_free);
}

GPtrArray *sonde_definitions_replace(const GPtrArray *list, const char *old_name,
                                     const SondeDefinition *definition) {
  GPtrArray *copy = sonde_definitions_new();
  for (guint i = 0; i < list->len; i++) {
    const SondeDefinition *next = list->pdata[i];
    if (!g_strcmp0(next->name, old_name))
      next = g_steal_pointer(&definition);
    if (next)
      g_ptr_array_add(copy, sonde_definition_copy(next));
  }
  if (definition)
    g_ptr_array_add(copy, sonde_definition_copy(definition));
  return copy;
}

// The run's own takes the place of one of the same name for all runs.
static gboolean load_from(const SondeDatabase *place, GPtrArray **list, GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(place, error);
  g_auto(GStrv) groups = file ? sonde_saved_list(file, KIND) : NULL;
  for (char **group = groups; group && *group; group++) {
    g_autofree char *name = sonde_saved_dup_name(*group),
                    *formula = sonde_saved_dup_text(file, *group, "formula");
    g_autofree char *unit = sonde_saved_dup_text(file, *group, "unit");
    SondeFormat format =
        sonde_saved_get_choice(file, *group, "format", format_names, G_N_ELEMENTS(format_names));
    g_autoptr(GPtrArray) old = *list;
    *list = sonde_definitions_replace(old, name,
                                      &(SondeDefinition){name, formula, unit, format, !place});
  }
  return file != NULL;
}

GPtrArray *sonde_definitions_load(const SondeDatabase *database, GError **error) {
  g_autoptr(GPtrArray) list = sonde_list_standing_presets(database);
  return load_from(NULL, &list, error) && load_from(database, &list, error) ? g_steal_pointer(&list)
                                                                            : NULL;
}

static const SondeDatabase *get_place(const SondeDatabase *database,
                                      const SondeDefinition *definition) {
  return definition->is_for_all_runs ? NULL : database;
}

static gboolean add(const SondeDatabase *place, const SondeDefinition *self, GError **error) {
  g_autoptr(GKeyFile) file = sonde_saved_load(place, error);
  if (!file)
    return FALSE;
  g_autofree char *group = sonde_saved_dup_group(KIND, self->name);
  g_key_file_set_string(file, group, "formula", self->formula);
  g_key_file_set_string(file, group, "format", format_names[self->format]);
  g_key_file_set_string(file, group, "unit", self->unit);
  return sonde_saved_store(place, file, error);
}

// The new one is safe before the old one goes.
gboolean sonde_definition_save(const SondeDatabase *database, const SondeDefinition *old,
                               const SondeDefinition *definition, GError **error) {
  if (definition && !add(get_place(database, definition), definition, error))
    return FALSE;
  gboolean is_overwritten = old && definition && g_str_equal(old->name, definition->name) &&
                            old->is_for_all_runs == definition->is_for_all_runs;
  return !old || is_overwritten ||
         sonde_saved_remove(get_place(database, old), KIND, old->name, error);
}
