#include "report.h"

#include "command.h"
#include "insight/study/study.h"
#include "installation.h"
#include "plain-locale.h"
#include "query/description.h"
#include "query/search.h"

#include <dlfcn.h>

static const SondeDefinition *find_preset(const GPtrArray *presets, const char *name) {
  g_autofree const char **names = g_new0(const char *, presets->len + 1);
  for (guint i = 0; i < presets->len; i++) {
    names[i] = ((const SondeDefinition *)presets->pdata[i])->name;
    if (!g_ascii_strcasecmp(name, names[i]))
      return presets->pdata[i];
  }
  g_autofree char *choices = g_strjoinv(", ", (char **)names);
  sonde_say(presets->len
                ? _("--derive needs NAME=FORMULA, and got “%s”. This run’s presets are: %s")
                : _("--derive needs NAME=FORMULA, and got “%s”%s"),
            name, choices);
  return NULL;
}

// One from the command line takes the place of a saved one of its name.
static gboolean add_formula(const SondeDatabase *database, const char *given,
                            GPtrArray **definitions, GPtrArray *names) {
  g_autofree char *text = g_utf8_make_valid(given, -1);
  char *formula = strchr(text, '=');
  g_autoptr(GPtrArray) presets = formula ? NULL : sonde_list_presets(database);
  if (formula)
    *formula++ = '\0';
  const SondeDefinition typed = {g_strstrip(text), formula, ""},
                        *definition = formula ? &typed : find_preset(presets, text);
  if (!definition)
    return FALSE;
  g_autoptr(GPtrArray) old = *definitions;
  gboolean is_twice = g_ptr_array_find_with_equal_func(names, definition->name, g_str_equal, NULL);
  *definitions = sonde_definitions_replace(old, is_twice ? NULL : definition->name, definition);
  g_ptr_array_add(names, g_strdup(definition->name));
  return TRUE;
}

static void say_fault(const SondeMetricInfo *info) {
  const SondeFault *fault = &info->fault;
  const char *formula = info->definition->formula;
  if (fault->end)
    sonde_say(_("In the formula of “%s”, at character %ld: %s"), info->name,
              g_utf8_strlen(formula, (gssize)fault->start) + 1, fault->message);
  else
    sonde_say(_("In the formula of “%s”: %s"), info->name, fault->message);
}

static SondeMetrics *derive_metrics(SondeDatabase *database, char **formulas) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) definitions = sonde_definitions_load(database, &error);
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!definitions) {
    sonde_say(_("%s. Its formulas are left out"), error->message);
    definitions = sonde_definitions_new();
  }
  for (; formulas && *formulas; formulas++)
    if (!add_formula(database, *formulas, &definitions, names))
      return NULL;
  g_autoptr(SondeMetrics) metrics = sonde_metrics_new(database, definitions);
  // A formula that does not parse is the cause of any fault in those that use it.
  for (guint i = 0; i < names->len * 2; i++) {
    const SondeMetricInfo *info =
        &metrics->all[sonde_metrics_find(metrics, names->pdata[i % names->len])];
    if (info->fault.message && (i >= names->len || !info->formula)) {
      say_fault(info);
      return NULL;
    }
  }
  return g_steal_pointer(&metrics);
}

// Without a choice: as many measured ones as fit a terminal, from the main one on, and all derived.
static void choose_usual_metrics(SondeReport *self) {
  const SondeCosts *costs = self->sheet->costs;
  guint usual_count = sonde_study_get_kind(costs->tree->database) == SONDE_COMPARISON ? 2 : 3;
  for (guint i = 0; i < self->sheet->metrics->count; i++) {
    guint metric = i < costs->n_metrics ? (costs->main_metric + i) % costs->n_metrics : i;
    if (i < costs->n_metrics
            ? self->shown->len < usual_count && sonde_costs_get_total(costs, metric) != 0
            : !self->sheet->metrics->all[metric].fault.message)
      g_array_append_val(self->shown, metric);
  }
  guint first = self->shown->len ? g_array_index(self->shown, guint, 0) : G_MAXUINT;
  self->column =
      sonde_column(first < costs->n_metrics ? first : costs->main_metric, SONDE_INCLUSIVE);
}

static gboolean choose_metric(SondeReport *self, const char *given) {
  const SondeMetrics *metrics = self->sheet->metrics;
  g_autofree char *name = g_strstrip(g_strdup(given));
  char *side = strrchr(name, '(');
  gboolean is_exclusive = side && !g_ascii_strcasecmp(side, "(E)");
  gboolean has_side = is_exclusive || (side && !g_ascii_strcasecmp(side, "(I)"));
  if (has_side)
    *side = '\0';
  g_autofree const char **known = g_new0(const char *, metrics->count + 2);
  for (guint i = 0; i < metrics->count; i++)
    known[i] = metrics->all[i].name;
  int metric = sonde_choose("--metric", name, known);
  if (metric >= 0 && metrics->all[metric].fault.message)
    say_fault(&metrics->all[metric]);
  if (metric < 0 || metrics->all[metric].fault.message)
    return FALSE;
  if (!self->shown->len) {
    self->column = sonde_column(metric, is_exclusive);
    self->has_side = has_side;
  }
  g_array_append_val(self->shown, metric);
  return TRUE;
}

gboolean sonde_report_has_metrics(const SondeReport *self) {
  if (!self->sheet->costs->n_metrics)
    sonde_say(_("“%s” holds no costs"), sonde_database_get_folder(self->whole->database));
  return self->sheet->costs->n_metrics > 0;
}

gboolean sonde_report_has_units(const SondeReport *self) {
  if (!sonde_sheet_has_units(self->sheet))
    sonde_say(_("“%s” has no complete costs by thread"),
              sonde_database_get_folder(self->whole->database));
  return sonde_sheet_has_units(self->sheet);
}

gboolean sonde_report_choose_additive(const SondeReport *self, guint *metric) {
  if (!sonde_report_has_metrics(self))
    return FALSE;
  *metric = self->column / 2;
  const SondeMetricInfo *info = &self->sheet->metrics->all[*metric];
  if (!info->adds_up || info->side >= 0)
    sonde_say(_("This view needs a metric that adds up from row to row, and “%s” does not"),
              info->name);
  return info->adds_up && info->side < 0;
}

const SondeScope *sonde_report_find_function(const SondeReport *self) {
  const SondeReportRequest *request = self->request;
  g_autofree guint8 *matches =
      request->scope ? sonde_match_scopes(self->whole, request->scope) : NULL;
  const SondeScope *function = sonde_find_function(
      self->sheet, matches, sonde_sheet_choose_additive(self->sheet, self->column));
  if (!function && matches)
    sonde_say(_("No function with a cost is named “%s”"), request->words.scope);
  else if (!function)
    sonde_say("%s", _("There are no samples here."));
  return function;
}

SondePalette *sonde_report_new_palette(const SondeReport *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeCosts) whole = sonde_costs_new(self->whole, NULL, NULL, &error);
  g_autoptr(GArray) rules = sonde_colour_rules_load(NULL);
  if (!whole)
    sonde_fail(error, SONDE_EXIT_FAILURE);
  return whole ? sonde_palette_new(whole, rules) : NULL;
}

int sonde_report_picture(const SondeReport *self, SondePicture picture, const char *subject) {
  g_autofree char *path = sonde_installation_dup_path(SONDE_PART_PICTURES);
  // The portable archive brings its font, as a cluster may have none.
  g_autofree char *fonts = sonde_installation_dup_path(SONDE_PART_FONT_SETTINGS);
  if (g_file_test(fonts, G_FILE_TEST_EXISTS))
    g_setenv("FONTCONFIG_FILE", fonts, TRUE);
  void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  SondePictureWriter *write_picture = module ? dlsym(module, "sonde_write_picture") : NULL;
  if (!write_picture) {
    sonde_say(_("Without Cairo and Pango, this Sonde cannot draw (%s)"), dlerror());
    return SONDE_EXIT_FAILURE;
  }
  g_autofree char *title = sonde_dup_picture_title(self->sheet->costs, subject);
  g_autoptr(GError) error = NULL;
  picture.is_svg = self->request->output == SONDE_OUTPUT_SVG;
  picture.width = (int)self->request->width;
  picture.height = (int)self->request->height;
  picture.title = title;
  return write_picture(&picture, stdout, &error) ? sonde_finish_output()
                                                 : sonde_fail(error, SONDE_EXIT_FAILURE);
}

static int write_view(const SondeReport *self) {
  static int (*const writers[])(const SondeReport *) = {
      [SONDE_REPORT_SUMMARY] = sonde_report_summary,
      [SONDE_REPORT_FLAME] = sonde_report_flame,
      [SONDE_REPORT_SOURCE] = sonde_report_source,
      [SONDE_REPORT_ASSEMBLY] = sonde_report_assembly,
      [SONDE_REPORT_BY_RANK] = sonde_report_plot,
      [SONDE_REPORT_SORTED] = sonde_report_plot,
      [SONDE_REPORT_HISTOGRAM] = sonde_report_plot,
      [SONDE_REPORT_TIMELINE] = sonde_report_timeline,
      [SONDE_REPORT_STACKS] = sonde_report_stacks};
  const SondeReportRequest *request = self->request;
  g_autofree char *caveat = sonde_costs_dup_caveat(self->sheet->costs);
  if (caveat && request->view != SONDE_REPORT_TIMELINE && request->view != SONDE_REPORT_STACKS)
    sonde_say("%s", caveat);
  G_GNUC_UNUSED g_auto(SondePlainLocale) usual =
      request->output == SONDE_OUTPUT_TEXT ? 0 : sonde_plain_locale_enter();
  if (request->output == SONDE_OUTPUT_FOLDED)
    return sonde_report_flame(self);
  if (request->view >= SONDE_REPORT_OVERVIEW_PART || request->output == SONDE_OUTPUT_HTML)
    return sonde_report_overview(self);
  if (request->view >= SONDE_REPORT_PARALLEL)
    return sonde_report_parallel(self);
  return writers[request->view] ? writers[request->view](self) : sonde_report_tree(self);
}

static int report(const SondeReportRequest *request, SondeDatabase *database) {
  g_autoptr(SondeMetrics) metrics = derive_metrics(database, request->words.formulas);
  if (!metrics)
    return SONDE_EXIT_USAGE;
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeCallTree) whole = sonde_call_tree_new(database);
  g_autoptr(SondeCallTree) tree =
      sonde_filter_call_tree(whole, request->filters, request->folds_system, &error);
  g_autoptr(SondeCosts) costs =
      tree ? sonde_costs_new(tree, &request->selection, NULL, &error) : NULL;
  if (!costs)
    return sonde_fail(error, SONDE_EXIT_FAILURE);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, metrics, request->across);
  g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(guint));
  SondeReport self = {request, whole, sheet, shown};
  if (!request->words.metrics)
    choose_usual_metrics(&self);
  for (char **name = request->words.metrics; name && *name; name++)
    if (!choose_metric(&self, *name))
      return SONDE_EXIT_USAGE;
  gboolean needs_threads = request->statistics || (request->view >= SONDE_REPORT_BY_RANK &&
                                                   request->view < SONDE_REPORT_OVERVIEW_PART);
  if (needs_threads && sonde_study_get_kind(database)) {
    sonde_say("%s", _("This view is of one run, and this is a study."));
    return SONDE_EXIT_FAILURE;
  }
  sonde_say_notes(database);
  return write_view(&self);
}

int sonde_command_report(int argc, char **argv) {
  g_auto(SondeReportRequest) request = {0};
  if (!sonde_report_request_parse(&request, &argc, &argv))
    return SONDE_EXIT_USAGE;
  g_autoptr(SondeDatabase) database = sonde_open_with_progress(argv[1], NULL);
  return database ? report(&request, database) : SONDE_EXIT_FAILURE;
}
