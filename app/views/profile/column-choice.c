#include "column-choice.h"

#include "insight/study/study.h"

typedef struct {
  const char *metric; // Interned.
  guint rest;         // The column less its metric.
} Choice;

struct _SondeColumnChoice {
  GObject parent_instance;
  GArray *choices;
  GHashTable *met; // The interned names of the metrics at the last meeting.
  SondeStudyKind study;
};

G_DEFINE_FINAL_TYPE(SondeColumnChoice, sonde_column_choice, G_TYPE_OBJECT)

static void insert(SondeColumnChoice *self, guint place, const SondeMetrics *metrics,
                   guint column) {
  guint metric = sonde_column_get_metric(column);
  g_array_insert_vals(self->choices, place,
                      &(Choice){g_intern_string(metrics->all[metric].name), column - 2 * metric},
                      1);
}

void sonde_column_choice_meet(SondeColumnChoice *self, const SondeMetrics *metrics) {
  g_autoptr(GHashTable) before = self->met;
  self->met = g_hash_table_new(NULL, NULL);
  for (guint metric = metrics->n_measured; metric < metrics->count; metric++) {
    const char *name = g_intern_string(metrics->all[metric].name);
    g_hash_table_add(self->met, (gpointer)name);
    for (guint side = 2; !g_hash_table_contains(before, name) && side-- > 0;)
      insert(self, 0, metrics, sonde_column(metric, side));
  }
}

// Counted calls bring many metrics. Of those, only the inclusive side of the telling ones shows.
static gboolean is_usual(const SondeCosts *costs, guint column) {
  static const char *const telling[] = {
      "MPI time",   "MPI bytes sent",  "Wait caused",  "OpenMP wait", "Bytes written",
      "Bytes read", "Bytes allocated", "Bytes leaked", "GPU time",    "GPU idle",
      NULL};
  static const char *const others[] = {
      "MPI calls",         "MPI bytes received", "I/O time",     "I/O calls",
      "Bytes at peak",     "Allocations",        "OpenMP work",  "OpenMP overhead",
      "Serial time",       "GPU operations",     "Bytes to GPU", "Bytes from GPU",
      "Bytes within GPUs", "GPU sync time",      "GPU syncs",    NULL};
  const char *name = costs->metrics[column / 2].name;
  gboolean is_crowded = costs->n_metrics > 4 && g_str_equal(name, "Wait time");
  return sonde_costs_get_total(costs, column / 2) != 0 && !g_strv_contains(others, name) &&
         (column % 2 == SONDE_INCLUSIVE || !(is_crowded || g_strv_contains(telling, name)));
}

// A study's groups stand side by side, with the differences between their inclusive and their
// exclusive costs.
static void line_up_groups(SondeColumnChoice *self, const SondeMetrics *metrics, guint count) {
  for (guint group = 0; group < count; group++) {
    insert(self, self->choices->len - group, metrics, sonde_column(group, SONDE_EXCLUSIVE));
    insert(self, 0, metrics, sonde_column(group, SONDE_INCLUSIVE));
  }
}

SondeColumnChoice *sonde_column_choice_new(const SondeSheet *sheet) {
  enum { MOST_COLUMNS = 12 };
  SondeColumnChoice *self = g_object_new(SONDE_TYPE_COLUMN_CHOICE, NULL);
  const SondeCosts *costs = sheet->costs;
  sonde_column_choice_meet(self, sheet->metrics);
  self->study = sonde_study_get_kind(costs->tree->database);
  if (self->study) {
    line_up_groups(self, sheet->metrics,
                   self->study == SONDE_COMPARISON ? 2 : MIN(costs->n_metrics, MOST_COLUMNS / 2));
    return self;
  }
  for (guint i = 0, count = 0; i < costs->n_metrics * 2 && count < MOST_COLUMNS; i++) {
    guint column = (costs->main_metric * 2 + i) % (costs->n_metrics * 2);
    if (!is_usual(costs, column))
      continue;
    insert(self, count < 2 ? count : self->choices->len, sheet->metrics, column);
    count++;
  }
  return self;
}

gboolean sonde_column_choice_has_spread(SondeColumnChoice *self, const SondeSheet *sheet) {
  return !self->study && sonde_sheet_has_units(sheet);
}

guint sonde_find_in_list(const GArray *columns, guint column) {
  guint place = 0;
  while (place < columns->len && g_array_index(columns, guint, place) != column)
    place++;
  return place;
}

GArray *sonde_column_choice_list(SondeColumnChoice *self, const SondeMetrics *metrics) {
  GArray *columns = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < self->choices->len; i++) {
    const Choice *choice = &g_array_index(self->choices, Choice, i);
    int metric = sonde_metrics_find(metrics, choice->metric);
    if (metric < 0 || metrics->all[metric].fault.message)
      continue;
    guint column = choice->rest + 2 * metric;
    column ^= !sonde_metrics_is_worth_showing(metrics, column);
    if (sonde_find_in_list(columns, column) == columns->len)
      g_array_append_val(columns, column);
  }
  return columns;
}

void sonde_column_choice_set(SondeColumnChoice *self, const SondeMetrics *metrics,
                             const GArray *columns) {
  g_array_set_size(self->choices, 0);
  for (guint i = 0; i < columns->len; i++)
    insert(self, i, metrics, g_array_index(columns, guint, i));
  g_signal_emit_by_name(self, "changed");
}

static GArray *remove_column(GArray *columns, guint column) {
  guint place = sonde_find_in_list(columns, column);
  return place < columns->len ? g_array_remove_index(columns, place) : columns;
}

void sonde_column_choice_place(SondeColumnChoice *self, const SondeMetrics *metrics, guint column,
                               guint place) {
  g_autoptr(GArray) columns = remove_column(sonde_column_choice_list(self, metrics), column);
  sonde_column_choice_set(self, metrics,
                          g_array_insert_val(columns, MIN(place, columns->len), column));
}

void sonde_column_choice_hide(SondeColumnChoice *self, const SondeMetrics *metrics, guint column) {
  g_autoptr(GArray) columns = remove_column(sonde_column_choice_list(self, metrics), column);
  sonde_column_choice_set(self, metrics, columns);
}

void sonde_column_choice_add_statistics(SondeColumnChoice *self, const SondeMetrics *metrics,
                                        guint column) {
  g_autoptr(GArray) columns = sonde_column_choice_list(self, metrics);
  for (SondeStatistic statistic = SONDE_N_STATISTICS; --statistic;) {
    guint added = sonde_column_with(column, statistic);
    guint after = sonde_find_in_list(remove_column(columns, added),
                                     sonde_column_with(column, SONDE_STATISTIC_NONE));
    g_array_insert_val(columns, after < columns->len ? after + 1 : 0, added);
  }
  sonde_column_choice_set(self, metrics, columns);
}

static void finalize(GObject *object) {
  g_array_unref(SONDE_COLUMN_CHOICE(object)->choices);
  g_hash_table_unref(SONDE_COLUMN_CHOICE(object)->met);
  G_OBJECT_CLASS(sonde_column_choice_parent_class)->finalize(object);
}

static void sonde_column_choice_class_init(SondeColumnChoiceClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_signal_new("changed", SONDE_TYPE_COLUMN_CHOICE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
}

static void sonde_column_choice_init(SondeColumnChoice *self) {
  self->choices = g_array_new(FALSE, FALSE, sizeof(Choice));
  self->met = g_hash_table_new(NULL, NULL);
}
