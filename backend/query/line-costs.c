#include "line-costs.h"

#include "interner.h"

#include <stdlib.h>

typedef struct {
  guint32 covered_until;
  guint32 last_charged; // The node whose own cost it got last.
} Marks;

// Each line has the measured columns of a row: its total as inclusive, and its own as exclusive.
typedef struct {
  const SondeCosts *costs;
  guint32 file;
  SondeInterner *lines;
  GArray *marks, *sums;
} Adder;

// NULL for a scope that is no line of the file.
static Marks *find_line(const Adder *self, guint32 scope_id, double **sums) {
  const SondeScope *scope = &self->costs->tree->scopes[scope_id];
  if (scope->file != self->file || !scope->line)
    return NULL;
  guint32 id = sonde_interner_add(self->lines, &(guint64){scope->line});
  if (id == self->marks->len) {
    g_array_set_size(self->marks, id + 1);
    g_array_set_size(self->sums, (id + 1) * self->costs->n_metrics * 2);
  }
  *sums = &g_array_index(self->sums, double, (gsize)id * self->costs->n_metrics * 2);
  return &g_array_index(self->marks, Marks, id);
}

static void add_side(const SondeCosts *costs, double *sums, SondeSide side, const double *amounts) {
  for (guint metric = 0; metric < costs->n_metrics; metric++)
    sums[sonde_column(metric, side)] += amounts[sonde_column(metric, SONDE_INCLUSIVE)];
}

// What a node costs apart from its children goes to its line, and to each line that it was inlined
// on.
static void add_own(const Adder *self, guint32 id, double *own) {
  const SondeNode *nodes = self->costs->tree->nodes;
  gboolean is_known = FALSE;
  guint32 frame = nodes[id].frame;
  for (guint32 scope = nodes[id].kind == SONDE_KIND_LINE ? nodes[id].scope : 0;;) {
    double *sums;
    Marks *marks = find_line(self, scope, &sums);
    for (guint column = 0; marks && !is_known && column < self->costs->n_metrics * 2; column += 2) {
      double whole = own[column] = sonde_costs_get(self->costs, id)[column];
      for (guint32 child = id + 1; child < nodes[id].end; child = nodes[child].end)
        own[column] -= sonde_costs_get(self->costs, child)[column];
      own[column] = own[column] > 1e-12 * whole ? own[column] : 0;
    }
    is_known |= marks != NULL;
    if (marks && marks->last_charged != id) {
      marks->last_charged = id;
      add_side(self->costs, sums, SONDE_EXCLUSIVE, own);
    }
    if (nodes[frame].kind != SONDE_KIND_INLINE)
      return;
    scope = nodes[frame].site;
    frame = sonde_call_tree_get_caller(self->costs->tree, frame);
  }
}

static void add_total(const Adder *self, guint32 id) {
  const SondeNode *node = &self->costs->tree->nodes[id];
  double *sums;
  Marks *marks = find_line(self, node->kind == SONDE_KIND_LINE ? node->scope : node->site, &sums);
  if (marks && id >= marks->covered_until) {
    marks->covered_until = node->end;
    add_side(self->costs, sums, SONDE_INCLUSIVE, sonde_costs_get(self->costs, id));
  }
}

static int compare_lines(gconstpointer a, gconstpointer b) {
  guint32 x = ((const SondeLineCost *)a)->line, y = ((const SondeLineCost *)b)->line;
  return (x > y) - (x < y);
}

GArray *sonde_list_line_costs(const SondeSheet *sheet, guint32 file, guint metric) {
  const SondeCosts *costs = sheet->costs;
  g_autoptr(SondeInterner) lines = sonde_interner_new(sizeof(guint64));
  g_autoptr(GArray) marks = g_array_new(FALSE, TRUE, sizeof(Marks));
  g_autoptr(GArray) sums = g_array_new(FALSE, TRUE, sizeof(double));
  g_autofree double *own = g_new0(double, costs->n_metrics * 2 + 1);
  Adder adder = {costs, file, lines, marks, sums};
  for (guint32 id = 1; costs->n_metrics && id < costs->tree->n_nodes; id++) {
    add_total(&adder, id);
    add_own(&adder, id, own);
  }
  GArray *list = g_array_new(FALSE, FALSE, sizeof(SondeLineCost));
  for (guint id = 0; id < marks->len; id++) {
    const double *measured = &g_array_index(sums, double, (gsize)id * costs->n_metrics * 2);
    SondeLineCost cost = {
        ((const guint64 *)sonde_interner_get_keys(lines))[id],
        sonde_sheet_compute(sheet, measured, sonde_column(metric, SONDE_EXCLUSIVE)),
        sonde_sheet_compute(sheet, measured, sonde_column(metric, SONDE_INCLUSIVE))};
    if (cost.total > 0)
      g_array_append_val(list, cost);
  }
  g_array_sort(list, compare_lines);
  return list;
}

const SondeLineCost *sonde_find_line_cost(const GArray *costs, guint32 line) {
  return costs->len ? bsearch(&(SondeLineCost){line}, costs->data, costs->len,
                              sizeof(SondeLineCost), compare_lines)
                    : NULL;
}

void sonde_export_line_costs(const SondeSheet *sheet, guint32 file, guint metric,
                             SondeRecordFormat format, FILE *stream) {
  g_autoptr(GArray) costs = sonde_list_line_costs(sheet, file, metric);
  g_autofree char *total =
      sonde_metrics_dup_column_name(sheet->metrics, sonde_column(metric, SONDE_INCLUSIVE));
  g_autofree char *own =
      sonde_metrics_dup_column_name(sheet->metrics, sonde_column(metric, SONDE_EXCLUSIVE));
  g_autoptr(SondeRecords) records =
      sonde_records_begin(stream, format, (const char *[]){"file", "line", total, own, NULL});
  for (guint i = 0; i < costs->len; i++) {
    const SondeLineCost *cost = &g_array_index(costs, SondeLineCost, i);
    sonde_records_add_name(records,
                           sonde_database_get_file(sheet->costs->tree->database, file)->path);
    sonde_records_add_integer(records, cost->line);
    sonde_records_add_number(records, cost->total);
    sonde_records_add_number(records, cost->own);
  }
}
