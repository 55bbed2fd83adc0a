#include "plan.h"

#include "packing.h"
#include "tail-calls.h"

#include <glib/gi18n.h>

// The same metric of a later run gets a column of its own: adding the two would be neither's.
static GVariant *plan_metrics(const SondeSurvey *survey, SondeBuilder *builder) {
  const SondeRunMetric *metrics = (const SondeRunMetric *)survey->metrics->data;
  GVariantBuilder list;
  g_variant_builder_init(&list, G_VARIANT_TYPE("a(usu)"));
  for (guint i = 0; i < survey->metrics->len; i++) {
    const SondeMeasuredMetric *measured = &metrics[i].measured;
    guint first = 0;
    while (!g_str_equal(metrics[first].measured.name, measured->name))
      first++;
    g_autofree char *name = first == i
                                ? g_strdup(measured->name)
                                : g_strdup_printf("%s, run %u", measured->name, metrics[i].run + 1);
    g_variant_builder_add(
        &list, "(usu)", metrics[i].run, measured->name,
        sonde_builder_add_metric(builder, name, measured->unit, measured->resolution));
  }
  return g_variant_builder_end(&list);
}

// A file's id as a module is also its id as a subject.
static GVariant *plan_modules(const SondeSurvey *survey, SondeBuilder *builder) {
  GVariantBuilder keys;
  g_variant_builder_init(&keys, G_VARIANT_TYPE_BYTESTRING_ARRAY);
  for (guint id = 1; id < survey->modules->len; id++) {
    const SondeRunModule *module = survey->modules->pdata[id];
    g_variant_builder_add(&keys, "^ay", module->key);
    sonde_builder_add_subject(builder,
                              module->measured.kind == SONDE_MODULE_DATA ? module->name : "");
  }
  return g_variant_builder_end(&keys);
}

static GVariant *plan_leaves(const SondeSurvey *survey, SondeContextMap *map,
                             SondeSampleCounts *counts) {
  const SondeRunPath *paths = sonde_interner_get_keys(survey->paths);
  g_autofree SondePathEnd *ends = g_new0(SondePathEnd, survey->loads->len);
  g_autofree SondeLeaf *leaves = g_new0(SondeLeaf, survey->loads->len);
  g_autofree guint32 *tail_callers = sonde_find_tail_callers(survey);
  for (guint id = 1; id < survey->loads->len; id++)
    if (!paths[paths[id].parent].module &&
        paths[paths[id].parent].module_offset == SONDE_MARK_OPENMP_TASK)
      sonde_context_map_name_task(map, survey->modules->pdata[paths[id].module],
                                  paths[id].module_offset);
  for (guint id = 1; id < survey->loads->len; id++) {
    const SondePathLoad *load = &g_array_index(survey->loads, SondePathLoad, id);
    SondeRunModule *module = survey->modules->pdata[paths[id].module];
    SondePathEnd caller = ends[paths[id].parent];
    if (tail_callers[id])
      caller =
          sonde_context_map_extend(map, &caller, module, paths[tail_callers[id]].module_offset);
    ends[id] = sonde_context_map_extend(map, &caller, module, paths[id].module_offset);
    if (!load->n_samples && !load->n_tallies)
      continue;
    leaves[id] = sonde_context_map_add_leaf(map, &ends[id], module, paths[id].module_offset);
    counts->n_samples += load->n_samples;
    counts->n_partial += ends[id].root_mark == SONDE_MARK_PARTIAL ? load->n_samples : 0;
    counts->cpu_us += load->cpu_us;
    if (module)
      module->cpu_us += load->cpu_us;
  }
  return sonde_pack(leaves, survey->loads->len, sizeof *leaves);
}

static GVariant *plan_tasks(const SondeSurvey *survey, const GArray *charges) {
  enum { LAST_MOMENTS_NS = 1000000000 };
  g_autofree SondeAttributionTask *tasks = g_new(SondeAttributionTask, survey->processes->len);
  for (guint i = 0, next = 0; i < survey->processes->len; i++) {
    const SondeRunProcess *process = survey->processes->pdata[i];
    tasks[i] = (SondeAttributionTask){
        process->rank,
        process->shift_ns,
        process->last_ns - process->first_ns,
        process->file - (const SondeMeasurementFile *)survey->files->data,
        process->host,
        !sonde_run_process_get_number(process, "end_ns") ||
            process->last_ns + process->shift_ns + LAST_MOMENTS_NS > survey->end_ns,
        sonde_run_process_get_families(process),
        next};
    for (; next < charges->len && g_array_index(charges, SondeCharge, next).process == i; next++)
      tasks[i].n_charges++;
  }
  return sonde_pack(tasks, survey->processes->len, sizeof *tasks);
}

GVariant *sonde_plan_new(const SondeSurvey *survey, SondeBuilder *builder, SondeContextMap *map,
                         SondeSampleCounts *counts, GError **error) {
  if (survey->metrics->len >= SONDE_MAX_METRICS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("These runs have more than the %d metrics that a database can hold"),
                SONDE_MAX_METRICS - 1);
    return NULL;
  }
  g_autoptr(GArray) charges = sonde_find_late_ranks(survey);
  GVariant *members[] = {[SONDE_PLAN_FILES] = sonde_pack_measurement_list(survey->files),
                         [SONDE_PLAN_METRICS] = plan_metrics(survey, builder),
                         [SONDE_PLAN_MODULES] = plan_modules(survey, builder),
                         [SONDE_PLAN_PATHS] =
                             sonde_pack_interner(survey->paths, sizeof(SondeRunPath)),
                         [SONDE_PLAN_LEAVES] = plan_leaves(survey, map, counts),
                         [SONDE_PLAN_TASKS] = plan_tasks(survey, charges),
                         [SONDE_PLAN_CHARGES] = sonde_pack_array(charges)};
  return g_variant_ref_sink(g_variant_new_tuple(members, G_N_ELEMENTS(members)));
}
