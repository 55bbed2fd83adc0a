// The views that are trees, and the flame graph.
#include "report.h"

#include "command.h"
#include "query/export.h"
#include "query/search.h"
#include "query/wording.h"
#include "report-cells.h"

#include <math.h>

typedef struct {
  const SondeReport *report;
  SondeOutline *outline;
  const GArray *columns;
  SondeTable *table;
  guint n_hidden;
} Printer;

// Only a metric that adds up can say that a row is small.
static gboolean matters(const SondeReport *report, SondeTree *tree, guint32 row) {
  gboolean is_large = !report->sheet->costs->n_metrics || report->request->threshold == 0;
  for (guint i = 0; !is_large && i < report->shown->len; i++) {
    guint column = sonde_column(
        sonde_sheet_choose_additive(report->sheet, 2 * g_array_index(report->shown, guint, i)),
        SONDE_INCLUSIVE);
    double value = fabs(sonde_tree_get_value(tree, row, column));
    is_large = value > 0 && value >= report->request->threshold * report->sheet->totals[column];
  }
  return is_large;
}

static gboolean add_row(guint32 id, gpointer data) {
  Printer *self = data;
  SondeTree *tree = sonde_outline_get_tree(self->outline);
  if (!matters(self->report, tree, id)) {
    self->n_hidden++;
    return FALSE;
  }
  for (guint i = 0; i < self->columns->len; i++) {
    guint column = g_array_index(self->columns, guint, i);
    sonde_add_cost(self->table, self->report->sheet, column,
                   sonde_tree_get_value(tree, id, column));
  }
  SondeRow row = sonde_tree_get_row(tree, id);
  sonde_add_row_label(self->table, &row, sonde_outline_get_level(self->outline, id));
  return TRUE;
}

static void print_tree(const SondeReport *report, SondeOutline *outline, const GArray *all) {
  const SondeMetrics *metrics = report->sheet->metrics;
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < report->shown->len; i++)
    for (const guint *column = (const guint *)all->data;
         column < (const guint *)all->data + all->len; column++)
      if (sonde_column_get_metric(*column) == g_array_index(report->shown, guint, i) &&
          sonde_metrics_is_worth_showing(metrics, *column))
        g_array_append_vals(columns, column, 1);
  g_autofree char *numbers = g_strnfill(columns->len, 'r'),
                  *alignments = g_strconcat(numbers, "l", NULL);
  g_autoptr(SondeTable) table = sonde_table_new(alignments);
  for (guint i = 0; i < columns->len; i++)
    sonde_table_take(table,
                     sonde_metrics_dup_column_title(metrics, g_array_index(columns, guint, i)));
  sonde_table_add(table, _("Scope"));
  Printer printer = {report, outline, columns, table, 0};
  sonde_outline_walk(outline, 0, add_row, &printer);
  sonde_table_print(table, 0, stdout);
  if (printer.n_hidden) {
    putchar('\n');
    printf(_("Rows under %g%% are left out. “--threshold 0” shows them.\n"),
           100 * report->request->threshold);
  }
}

static SondeTree *new_tree(const SondeReport *report) {
  static const SondeView views[] = {[SONDE_REPORT_SUMMARY] = SONDE_VIEW_FUNCTIONS,
                                    [SONDE_REPORT_FUNCTIONS] = SONDE_VIEW_FUNCTIONS,
                                    [SONDE_REPORT_TOP_DOWN] = SONDE_VIEW_TOP_DOWN,
                                    [SONDE_REPORT_BOTTOM_UP] = SONDE_VIEW_BOTTOM_UP,
                                    [SONDE_REPORT_FLAT] = SONDE_VIEW_FLAT,
                                    [SONDE_REPORT_CALLERS] = SONDE_VIEW_CALLERS,
                                    [SONDE_REPORT_CALLEES] = SONDE_VIEW_CALLEES,
                                    [SONDE_REPORT_FLAME] = SONDE_VIEW_CALLEES};
  SondeReportView view = report->request->view;
  const SondeScope *root = view == SONDE_REPORT_CALLERS || view == SONDE_REPORT_CALLEES
                               ? sonde_report_find_function(report)
                               : report->whole->scopes;
  SondeTree *tree = root ? sonde_tree_new_around(report->sheet, views[view], root) : NULL;
  if (tree && report->shown->len)
    sonde_tree_sort(tree, report->column + (report->has_side ? 0 : sonde_tree_get_main_side(tree)),
                    TRUE);
  return tree;
}

static GArray *search(const SondeReport *report, SondeOutline *outline, const GRegex *pattern,
                      const char *text, guint most) {
  g_autofree guint8 *matches = sonde_match_scopes(report->whole, pattern);
  g_autoptr(GArray) rows = sonde_outline_search(outline, matches, most);
  if (!rows->len)
    sonde_say(_("No row matches “%s”"), text);
  return rows->len ? g_steal_pointer(&rows) : NULL;
}

static SondeOutline *new_zoomed_outline(const SondeReport *report) {
  const SondeReportRequest *request = report->request;
  SondeTree *tree = new_tree(report);
  g_autoptr(SondeOutline) outline = tree ? sonde_outline_new(tree) : NULL;
  if (!tree || !request->scope || request->view == SONDE_REPORT_CALLERS ||
      request->view == SONDE_REPORT_CALLEES)
    return g_steal_pointer(&outline);
  g_autoptr(GArray) rows = search(report, outline, request->scope, request->words.scope, 1);
  if (rows)
    sonde_outline_zoom_in(outline, g_array_index(rows, guint32, 0));
  return rows ? g_steal_pointer(&outline) : NULL;
}

static gboolean narrow(const SondeReport *report, SondeOutline *outline) {
  const SondeReportRequest *request = report->request;
  SondeTree *tree = sonde_outline_get_tree(outline);
  sonde_outline_set_flattening(outline, MIN(request->flattening, G_MAXINT));
  sonde_outline_show_levels(outline, request->depth);
  if (request->follows_hot_path && report->sheet->costs->n_metrics)
    sonde_outline_keep(outline, sonde_tree_find_hot_path(
                                    tree, sonde_outline_get_zoom(outline),
                                    sonde_sheet_choose_additive(report->sheet, report->column)));
  g_autoptr(GArray) rows =
      request->find ? search(report, outline, request->find, request->words.find, G_MAXUINT) : NULL;
  for (guint i = 0; rows && i < rows->len; i++)
    sonde_outline_keep(outline, g_array_index(rows, guint32, i));
  return rows || !request->find;
}

int sonde_report_tree(const SondeReport *report) {
  const SondeReportRequest *request = report->request;
  if (request->statistics && !sonde_report_has_units(report))
    return SONDE_EXIT_FAILURE;
  g_autoptr(SondeOutline) outline = new_zoomed_outline(report);
  if (!outline || !narrow(report, outline))
    return SONDE_EXIT_FAILURE;
  g_autoptr(GArray) columns =
      sonde_metrics_list_columns(report->sheet->metrics, request->statistics);
  SondeRow root = sonde_tree_get_row(sonde_outline_get_tree(outline), 0);
  g_autofree char *name = sonde_dup_printable(root.scope->name);
  if (request->output == SONDE_OUTPUT_TEXT && *name)
    printf(request->view == SONDE_REPORT_CALLERS ? _("Callers of %s\n\n") : _("Callees of %s\n\n"),
           name);
  if (request->output == SONDE_OUTPUT_TEXT)
    print_tree(report, outline, columns);
  else
    sonde_export_outline(outline, columns, sonde_report_get_record_format(report), NULL, stdout);
  return sonde_finish_output();
}

int sonde_report_flame(const SondeReport *report) {
  const SondeReportRequest *request = report->request;
  if (request->output != SONDE_OUTPUT_FOLDED && !sonde_report_wants_picture(report))
    return sonde_report_tree(report);
  guint metric;
  if (!sonde_report_choose_additive(report, &metric))
    return SONDE_EXIT_FAILURE;
  if (request->output == SONDE_OUTPUT_FOLDED) {
    sonde_export_folded(report->sheet, metric, NULL, stdout);
    return sonde_finish_output();
  }
  g_autoptr(SondeOutline) outline = new_zoomed_outline(report);
  g_autoptr(SondePalette) palette = outline ? sonde_report_new_palette(report) : NULL;
  if (!palette)
    return SONDE_EXIT_FAILURE;
  g_autofree guint8 *matches =
      request->find ? sonde_match_scopes(report->whole, request->find) : NULL;
  SondePicture picture = {SONDE_PICTURE_FLAME,
                          .palette = palette,
                          .callees = sonde_outline_get_tree(outline),
                          .zoom = sonde_outline_get_zoom(outline),
                          .metric = metric,
                          .matches = matches};
  return sonde_report_picture(report, picture, _("Flame graph"));
}
