// One row's values across ranks or threads.
#include "report.h"

#include "command.h"
#include "query/search.h"
#include "query/wording.h"
#include "table.h"

#include <math.h>

static void print_plot(const SondePlot *plot, const char *subject) {
  enum { LONGEST_BAR = 40 };
  g_autoptr(SondeTable) table = sonde_table_new("lrl");
  double most = 0;
  for (guint i = 0; i < plot->bars->len; i++)
    most = fmax(most, g_array_index(plot->bars, SondeBar, i).height);
  for (guint i = 0; i < plot->bars->len; i++) {
    double height = g_array_index(plot->bars, SondeBar, i).height;
    sonde_table_take(table, sonde_plot_dup_label(plot, i, FALSE));
    sonde_table_take(table, sonde_plot_format_height(plot, height));
    sonde_table_take(table,
                     g_strnfill(height > 0 ? (gsize)round(LONGEST_BAR * height / most) : 0, '#'));
  }
  g_autofree char *title = sonde_dup_printable(subject), *statistics = sonde_plot_describe(plot);
  g_autofree char *printable = sonde_dup_printable(statistics);
  printf("%s\n%s\n\n", title, printable);
  sonde_table_print(table, 2, stdout);
}

// A function counts on all its paths, and a loop or a line as the flat view has it.
static gboolean find_row(const SondeReport *report, SondeOutline *flat, guint32 *row) {
  if (!report->request->scope)
    return TRUE;
  g_autofree guint8 *matches = sonde_match_scopes(report->whole, report->request->scope);
  const SondeScope *function = sonde_find_function(
      report->sheet, matches, sonde_sheet_choose_additive(report->sheet, report->column));
  if (function) {
    memset(matches, 0, report->whole->n_scopes);
    matches[function - report->whole->scopes] = TRUE;
  }
  g_autoptr(GArray) rows = sonde_outline_search(flat, matches, 1);
  if (rows->len)
    *row = g_array_index(rows, guint32, 0);
  else
    sonde_say(_("No row matches “%s”"), report->request->words.scope);
  return rows->len > 0;
}

int sonde_report_plot(const SondeReport *report) {
  g_autoptr(SondeOutline) flat = sonde_outline_new(sonde_tree_new(report->sheet, SONDE_VIEW_FLAT));
  SondeTree *tree = sonde_outline_get_tree(flat);
  guint32 row = 0;
  if (!sonde_report_has_metrics(report) || !find_row(report, flat, &row) ||
      !sonde_report_has_units(report))
    return SONDE_EXIT_FAILURE;
  guint count;
  const SondeMember *members = sonde_tree_get_members(tree, row, &count);
  g_autoptr(SondePlot) plot =
      sonde_plot_new(report->sheet, members, count, report->column,
                     (SondePlotKind)(report->request->view - SONDE_REPORT_BY_RANK));
  g_autofree char *subject = sonde_plot_dup_subject(plot);
  if (sonde_report_wants_picture(report)) {
    g_autoptr(SondePalette) palette = sonde_report_new_palette(report);
    return palette
               ? sonde_report_picture(
                     report, (SondePicture){SONDE_PICTURE_PLOT, .palette = palette, .plot = plot},
                     subject)
               : SONDE_EXIT_FAILURE;
  }
  if (report->request->output == SONDE_OUTPUT_TEXT)
    print_plot(plot, subject);
  else
    sonde_export_plot(plot, sonde_report_get_record_format(report), stdout);
  return sonde_finish_output();
}
