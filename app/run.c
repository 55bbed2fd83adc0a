#include "run.h"

#include <math.h>

G_DEFINE_FINAL_TYPE(SondeRun, sonde_run, G_TYPE_OBJECT)

enum { REQUEST_CHANGED, SHEET_CHANGED, COLOURS_CHANGED, FAILED, N_SIGNALS };
static guint signals[N_SIGNALS];

static void set_sheet(SondeRun *self, SondeCosts *costs, SondeMetrics *metrics) {
  G_GNUC_UNUSED g_autoptr(SondeSheet) old = self->sheet;
  self->sheet = sonde_sheet_new(costs, metrics, self->across);
  g_signal_emit(self, signals[SHEET_CHANGED], 0);
}

static void report(SondeRun *self, const GError *error) {
  if (error)
    g_signal_emit(self, signals[FAILED], 0, error->message);
}

typedef struct {
  SondeCosts *whole, *last;
  SondeSelection selection;
  GArray *filters; // NULL if they are those of `last`.
  gboolean folds_system, may_be_rough;
  SondeCosts *costs;
  GError *error;
} Computation;

static void free_computation(gpointer data) {
  Computation *self = data;
  sonde_costs_unref(self->whole);
  sonde_costs_unref(self->last);
  sonde_selection_clear(&self->selection);
  g_clear_pointer(&self->filters, g_array_unref);
  g_clear_pointer(&self->costs, sonde_costs_unref);
  g_clear_error(&self->error);
  g_free(self);
}

static void compute(gpointer data, const SondeJob *job) {
  Computation *self = data;
  g_autoptr(SondeCallTree) tree = self->filters
                                      ? sonde_filter_call_tree(self->whole->tree, self->filters,
                                                               self->folds_system, &self->error)
                                      : sonde_call_tree_ref(self->last->tree);
  if (!tree)
    return;
  SondeCosts *known[] = {self->whole, self->last};
  for (gsize i = 0; i < G_N_ELEMENTS(known) && !self->costs; i++)
    if (known[i]->accuracy != SONDE_ROUGH &&
        sonde_selection_equal(&known[i]->selection, &self->selection))
      self->costs = known[i]->tree == tree ? sonde_costs_ref(known[i])
                                           : sonde_costs_new_for_tree(known[i], tree);
  if (!self->costs && self->may_be_rough)
    self->costs = sonde_costs_new_rough(tree, &self->selection, job);
  if (!self->costs)
    self->costs = sonde_costs_new(tree, &self->selection, job, &self->error);
}

static void start_computing(SondeRun *self, gboolean may_be_rough);

static void on_computed(gpointer owner, gpointer data) {
  SondeRun *self = owner;
  const Computation *done = data;
  if (!done->costs) {
    sonde_selection_clear(&self->selection);
    self->selection = sonde_selection_copy(&self->sheet->costs->selection);
    g_signal_emit(self, signals[REQUEST_CHANGED], 0);
    report(self, done->error);
    return;
  }
  self->filters_changed = FALSE;
  set_sheet(self, done->costs, self->sheet->metrics);
  if (done->costs->accuracy == SONDE_ROUGH)
    start_computing(self, FALSE);
}

static void start_computing(SondeRun *self, gboolean may_be_rough) {
  static const SondeWorkType type = {compute, on_computed, free_computation};
  Computation computation = {sonde_costs_ref(self->whole),
                             sonde_costs_ref(self->sheet->costs),
                             sonde_selection_copy(&self->selection),
                             self->filters_changed ? sonde_filters_copy(self->filters) : NULL,
                             self->folds_system,
                             may_be_rough};
  sonde_work_start(&self->computing, self, &type, g_memdup2(&computation, sizeof computation));
  g_signal_emit(self, signals[REQUEST_CHANGED], 0);
}

gboolean sonde_run_is_computing(SondeRun *self) {
  return sonde_work_is_busy(&self->computing);
}

void sonde_run_select(SondeRun *self, const SondeSelection *selection) {
  if (sonde_selection_equal(selection, &self->selection))
    return;
  G_GNUC_UNUSED g_auto(SondeSelection) old = self->selection;
  self->selection = sonde_selection_copy(selection);
  start_computing(self, TRUE);
}

void sonde_run_select_time(SondeRun *self, double from_ns, double to_ns) {
  SondeSelection selection = self->selection;
  selection.from_ns = (guint64)fmax(fmin(from_ns, to_ns), 0);
  selection.to_ns = (guint64)fmax(fmax(from_ns, to_ns), 0);
  selection.has_time = selection.from_ns < selection.to_ns;
  sonde_run_select(self, &selection);
}

void sonde_run_select_profiles(SondeRun *self, const GArray *profiles) {
  guint count = self->whole->region.profiles->len;
  guint8 *hidden = memset(g_malloc(count + 1), TRUE, count);
  for (guint i = 0; i < profiles->len; i++)
    hidden[g_array_index(profiles, guint32, i)] = FALSE;
  g_autoptr(GBytes) bytes = g_bytes_new_take(hidden, count);
  SondeSelection selection = self->selection;
  selection.hidden = profiles->len < count ? bytes : NULL;
  sonde_run_select(self, &selection);
}

void sonde_run_set_filters(SondeRun *self, GArray *filters) {
  g_array_unref(self->filters);
  self->filters = filters;
  self->filters_changed = TRUE;
  start_computing(self, TRUE);
  g_autoptr(GError) error = NULL;
  sonde_filters_save(filters, &error);
  report(self, error);
}

void sonde_run_set_folds_system(SondeRun *self, gboolean folds) {
  self->folds_system = folds;
  self->filters_changed = TRUE;
  start_computing(self, TRUE);
}

void sonde_run_set_across(SondeRun *self, SondeAcross across) {
  self->across = across;
  set_sheet(self, self->sheet->costs, self->sheet->metrics);
}

gboolean sonde_run_change_metric(SondeRun *self, const char *old_name,
                                 const SondeDefinition *definition, SondeFault *fault) {
  const SondeMetrics *before = self->sheet->metrics;
  g_autoptr(SondeMetrics) metrics = sonde_metrics_change(before, old_name, definition, fault);
  if (!metrics)
    return FALSE;
  g_autoptr(SondeDefinition) saved = definition ? sonde_definition_copy(definition) : NULL;
  if (saved && saved->is_for_all_runs) {
    g_free(saved->formula);
    saved->formula =
        sonde_metrics_dup_portable_formula(metrics, sonde_metrics_find(metrics, saved->name));
  }
  g_autoptr(GError) error = NULL;
  if (!sonde_definition_save(self->database,
                             old_name ? before->all[sonde_metrics_find(before, old_name)].definition
                                      : NULL,
                             saved, &error)) {
    *fault = (SondeFault){g_strdup(error->message)};
    return FALSE;
  }
  set_sheet(self, self->sheet->costs, metrics);
  return TRUE;
}

void sonde_run_set_colour_rules(SondeRun *self, GArray *rules) {
  g_array_unref(self->colour_rules);
  sonde_palette_unref(self->palette);
  self->colour_rules = rules;
  self->palette = sonde_palette_new(self->whole, rules);
  g_signal_emit(self, signals[COLOURS_CHANGED], 0);
  g_autoptr(GError) error = NULL;
  sonde_colour_rules_save(rules, &error);
  report(self, error);
}

void sonde_run_set_highlight(SondeRun *self, guint32 scope) {
  if (scope == self->highlight)
    return;
  self->highlight = scope;
  g_signal_emit(self, signals[COLOURS_CHANGED], 0);
}

// Without an index the pictures are the same, only slower. So a failure needs no word.
static void load_index(gpointer tree, const SondeJob *job) {
  sonde_trace_index_load(sonde_trace_get_index(((SondeCallTree *)tree)->trace), job, NULL);
}

static void on_indexed(gpointer, gpointer) {}

void sonde_run_start_indexing(SondeRun *self) {
  static const SondeWorkType type = {load_index, on_indexed, (GDestroyNotify)sonde_call_tree_unref};
  if (!sonde_work_is_busy(&self->indexing) &&
      sonde_trace_index_is_wanted(sonde_trace_get_index(self->whole->tree->trace)))
    sonde_work_start(&self->indexing, self, &type,
                     (gpointer)sonde_call_tree_ref(self->whole->tree));
}

void sonde_run_close(SondeRun *self) {
  sonde_work_cancel(&self->computing);
  sonde_work_cancel(&self->indexing);
}

SondeRun *sonde_run_new(SondeDatabase *database, const SondeJob *job, GError **error) {
  g_autoptr(SondeCallTree) tree = sonde_call_tree_new(database);
  SondeCosts *whole = sonde_costs_new(tree, NULL, job, error);
  if (!whole)
    return NULL;
  SondeRun *self = g_object_new(SONDE_TYPE_RUN, NULL);
  self->database = database;
  self->whole = whole;
  g_autoptr(GError) failure = NULL;
  g_autoptr(GPtrArray) definitions = sonde_definitions_load(database, &failure);
  g_autoptr(SondeMetrics) metrics = sonde_metrics_new(database, definitions);
  self->load_failure = failure ? g_strdup(failure->message) : NULL;
  self->sheet = sonde_sheet_new(whole, metrics, SONDE_ACROSS_RANKS);
  if (!(self->filters = sonde_filters_load(NULL)))
    self->filters = sonde_filters_new();
  if (!(self->colour_rules = sonde_colour_rules_load(NULL)))
    self->colour_rules = sonde_colour_rules_new();
  self->palette = sonde_palette_new(whole, self->colour_rules);
  return self;
}

static void finalize(GObject *object) {
  SondeRun *self = SONDE_RUN(object);
  sonde_costs_unref(self->whole);
  sonde_sheet_unref(self->sheet);
  sonde_palette_unref(self->palette);
  g_array_unref(self->colour_rules);
  g_array_unref(self->filters);
  g_free(self->load_failure);
  sonde_selection_clear(&self->selection);
  G_OBJECT_CLASS(sonde_run_parent_class)->finalize(object);
}

static void sonde_run_class_init(SondeRunClass *class) {
  static const char *const names[] = {"request-changed", "sheet-changed", "colours-changed",
                                      "failed"};
  G_OBJECT_CLASS(class)->finalize = finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new(names[i], SONDE_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, i == FAILED, G_TYPE_STRING);
}

static void sonde_run_init(SondeRun *) {}
