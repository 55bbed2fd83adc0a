// Passes a survey from one member of a team to another.
#include "survey-private.h"

#include "packing.h"

GVariant *sonde_survey_pack(const SondeSurvey *self) {
  GVariantBuilder metrics, modules, processes;
  g_variant_builder_init(&metrics, G_VARIANT_TYPE("a(sstuu)"));
  for (guint i = 0; i < self->metrics->len; i++) {
    const SondeRunMetric *metric = &g_array_index(self->metrics, SondeRunMetric, i);
    g_variant_builder_add(&metrics, "(sstuu)", metric->measured.name, metric->measured.unit,
                          metric->measured.resolution, metric->measured.role, metric->run);
  }
  g_variant_builder_init(&modules, G_VARIANT_TYPE("a(uayayttay)"));
  for (guint id = 1; id < self->modules->len; id++) {
    const SondeRunModule *module = self->modules->pdata[id];
    const SondeMeasuredModule *measured = &module->measured;
    g_variant_builder_add(&modules, "(u^ay^aytt^ay)", measured->kind, measured->path,
                          measured->build_id, measured->bytes, measured->modified_ns,
                          module->binary);
  }
  g_variant_builder_init(&processes, G_VARIANT_TYPE("a(uttuata{ss})"));
  for (guint i = 0; i < self->processes->len; i++) {
    const SondeRunProcess *process = self->processes->pdata[i];
    GVariantBuilder facts;
    g_variant_builder_init(&facts, G_VARIANT_TYPE("a{ss}"));
    GHashTableIter all;
    g_hash_table_iter_init(&all, process->facts);
    for (gpointer key, value; g_hash_table_iter_next(&all, &key, &value);)
      g_variant_builder_add(&facts, "{ss}", key, value);
    g_variant_builder_add(&processes, "(uttu@ata{ss})",
                          (guint)(process->file - (const SondeMeasurementFile *)self->files->data),
                          process->first_ns, process->last_ns, process->families,
                          sonde_pack_array(process->stays), &facts);
  }
  return g_variant_new(
      "(a(sstuu)a(uayayttay)a(uttuata{ss})@as@at@at)", &metrics, &modules, &processes,
      g_variant_new_strv((const char *const *)self->damages->pdata, self->damages->len),
      sonde_pack_interner(self->paths, sizeof(SondeRunPath)), sonde_pack_array(self->loads));
}

static void merge_paths(SondeSurvey *self, GVariant *packed, GVariantIter *modules) {
  enum { PATHS = 4, LOADS };
  g_autoptr(GArray) module_ids = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), 1);
  SondeMeasuredModule module;
  for (const char *binary;
       g_variant_iter_next(modules, "(u^&ay^&aytt^&ay)", &module.kind, &module.path,
                           &module.build_id, &module.bytes, &module.modified_ns, &binary);)
    g_array_append_vals(module_ids, &(guint32){sonde_survey_add_module(self, &module, binary)}, 1);
  gsize count;
  const SondeRunPath *paths = sonde_unpack_array(packed, PATHS, sizeof *paths, &count);
  const SondePathLoad *loads = sonde_unpack_array(packed, LOADS, sizeof *loads, &count);
  g_autofree guint32 *ids = g_new0(guint32, count);
  for (gsize i = 1; i < count; i++) {
    ids[i] = sonde_survey_add_path(
        self,
        &(SondeRunPath){ids[paths[i].parent], g_array_index(module_ids, guint32, paths[i].module),
                        paths[i].module_offset});
    g_array_index(self->loads, SondePathLoad, ids[i]).n_samples += loads[i].n_samples;
    g_array_index(self->loads, SondePathLoad, ids[i]).cpu_us += loads[i].cpu_us;
    g_array_index(self->loads, SondePathLoad, ids[i]).n_tallies += loads[i].n_tallies;
  }
}

static void merge_process(SondeSurvey *self, GVariant *packed) {
  enum { STAYS = 4 };
  guint file;
  g_variant_get_child(packed, 0, "u", &file);
  SondeRunProcess *process = sonde_survey_add_process(self, file);
  g_autoptr(GVariantIter) facts = NULL;
  g_variant_get(packed, "(uttuata{ss})", NULL, &process->first_ns, &process->last_ns,
                &process->families, NULL, &facts);
  for (const char *key, *value; g_variant_iter_next(facts, "{&s&s}", &key, &value);)
    sonde_survey_add_fact(self, process, key, value);
  gsize count;
  const SondeRunStay *stays = sonde_unpack_array(packed, STAYS, sizeof *stays, &count);
  g_array_append_vals(process->stays, stays, count);
}

void sonde_survey_merge(SondeSurvey *self, GVariant *packed) {
  g_autoptr(GVariantIter) metrics = NULL, modules = NULL, processes = NULL, damages = NULL;
  g_variant_get(packed, "(a(sstuu)a(uayayttay)a(uttuata{ss})asatat)", &metrics, &modules,
                &processes, &damages, NULL, NULL);
  for (SondeRunMetric metric;
       g_variant_iter_next(metrics, "(&s&stuu)", &metric.measured.name, &metric.measured.unit,
                           &metric.measured.resolution, &metric.measured.role, &metric.run);)
    sonde_survey_add_metric(self, &metric);
  merge_paths(self, packed, modules);
  for (GVariant *process; g_variant_iter_loop(processes, "*", &process);)
    merge_process(self, process);
  for (char *message; g_variant_iter_next(damages, "s", &message);)
    g_ptr_array_add(self->damages, message);
}
