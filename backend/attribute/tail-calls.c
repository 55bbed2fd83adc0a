#include "tail-calls.h"

static const guint32 SEVERAL = G_MAXUINT32;

static const SondeCodeScope *find_function(const SondeSurvey *survey, const SondeRunPath *path) {
  const SondeRunModule *module = survey->modules->pdata[path->module];
  const SondeCodeLocation *location =
      module && module->structure ? sonde_structure_locate(module->structure, path->module_offset)
                                  : NULL;
  return location ? sonde_code_scope_get_outermost(location->scope) : NULL;
}

static gboolean is_wrapper(const SondeSurvey *survey, const SondeRunPath *path) {
  const SondeRunModule *module = survey->modules->pdata[path->module];
  return module && module->measured.kind == SONDE_MODULE_PRELOAD;
}

// For each path that ends at a call, the counted path that goes on to the function's entry.
static guint32 *find_callees(const SondeSurvey *survey, const SondeRunPath *paths) {
  guint32 *callees = g_new0(guint32, survey->loads->len);
  for (guint id = 1; id < survey->loads->len; id++) {
    const SondeCodeScope *function = g_array_index(survey->loads, SondePathLoad, id).n_tallies
                                         ? find_function(survey, &paths[id])
                                         : NULL;
    if (function && function->address == paths[id].module_offset)
      callees[paths[id].parent] = callees[paths[id].parent] ? SEVERAL : id;
  }
  return callees;
}

guint32 *sonde_find_tail_callers(const SondeSurvey *survey) {
  const SondeRunPath *paths = sonde_interner_get_keys(survey->paths);
  g_autofree guint32 *callees = find_callees(survey, paths);
  guint32 *callers = g_new0(guint32, survey->loads->len);
  for (guint id = 1; id < survey->loads->len; id++) {
    guint32 callee = callees[paths[id].parent];
    if (!callee || callee == SEVERAL)
      continue;
    if (is_wrapper(survey, &paths[id]))
      callees[id] = callee;
    else if (is_wrapper(survey, &paths[paths[id].parent]) &&
             paths[id].module == paths[callee].module &&
             find_function(survey, &paths[id]) != find_function(survey, &paths[callee]))
      callers[id] = callee;
  }
  return callers;
}
