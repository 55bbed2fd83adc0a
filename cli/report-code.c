// A function's source file and its instructions, with their costs.
#include "report.h"

#include "command.h"
#include "query/assembly.h"
#include "query/line-costs.h"
#include "query/source.h"
#include "query/wording.h"
#include "report-cells.h"

static void print_source(const SondeSheet *sheet, guint32 file, guint metric) {
  g_autofree char *copy = sonde_database_dup_source_copy(sheet->costs->tree->database, file);
  g_autofree char *text = sonde_source_read((const char *[]){copy, NULL});
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
  guint n_lines = g_strv_length(lines);
  g_autoptr(GArray) costs = sonde_list_line_costs(sheet, file, metric);
  g_autoptr(SondeTable) table = sonde_table_new("rrrl");
  sonde_table_add(table, _("With calls"));
  sonde_table_add(table, _("Own"));
  sonde_table_add(table, _("Line"));
  sonde_table_add(table, sonde_database_get_file(sheet->costs->tree->database, file)->path);
  for (guint i = 0; i < costs->len; i++) {
    const SondeLineCost *cost = &g_array_index(costs, SondeLineCost, i);
    sonde_add_cost(table, sheet, sonde_column(metric, SONDE_INCLUSIVE), cost->total);
    sonde_add_cost(table, sheet, sonde_column(metric, SONDE_EXCLUSIVE), cost->own);
    sonde_table_take(table, g_strdup_printf("%u", cost->line));
    sonde_table_add(table, cost->line - 1 < n_lines ? lines[cost->line - 1] : "");
  }
  sonde_table_print(table, 0, stdout);
}

int sonde_report_source(const SondeReport *report) {
  guint metric;
  const SondeScope *function =
      sonde_report_choose_additive(report, &metric) ? sonde_report_find_function(report) : NULL;
  if (function && !function->file)
    sonde_say(_("“%s” has no source lines. Build it with -g, or name another with --scope"),
              function->name);
  if (!function || !function->file)
    return SONDE_EXIT_FAILURE;
  if (report->request->output == SONDE_OUTPUT_TEXT)
    print_source(report->sheet, function->file, metric);
  else
    sonde_export_line_costs(report->sheet, function->file, metric,
                            sonde_report_get_record_format(report), stdout);
  return sonde_finish_output();
}

static void print_assembly(const SondeSheet *sheet, const SondeAssembly *assembly, guint column) {
  g_autoptr(SondeTable) table = sonde_table_new("rrll");
  sonde_table_take(table, sonde_metrics_dup_column_title(sheet->metrics, column));
  sonde_table_add(table, _("Address"));
  sonde_table_add(table, _("Line"));
  sonde_table_add(table, assembly->function);
  for (guint i = 0; i < assembly->lines->len; i++) {
    const SondeAssemblyLine *line = &g_array_index(assembly->lines, SondeAssemblyLine, i);
    sonde_add_cost(table, sheet, column, line->cost);
    sonde_table_take(table, g_strdup_printf("%" G_GINT64_MODIFIER "x", line->address));
    sonde_table_take(table, sonde_assembly_dup_place(assembly, i));
    sonde_table_add(table, line->text ? line->text : "");
  }
  sonde_table_print(table, 0, stdout);
}

int sonde_report_assembly(const SondeReport *report) {
  guint metric, count;
  const SondeScope *function =
      sonde_report_choose_additive(report, &metric) ? sonde_report_find_function(report) : NULL;
  if (!function)
    return SONDE_EXIT_FAILURE;
  g_autoptr(SondeTree) tree = sonde_tree_new_around(report->sheet, SONDE_VIEW_CALLEES, function);
  const SondeMember *members = sonde_tree_get_members(tree, 0, &count);
  g_autoptr(SondeAssembly) assembly = sonde_assembly_new(report->sheet, members, count, metric);
  if (!assembly->lines->len) {
    sonde_say(_("The run holds no instructions of “%s”. Sonde’s own runs have those of each "
                "function that a sample fell in"),
              function->name);
    return SONDE_EXIT_FAILURE;
  }
  guint column = sonde_column(metric, SONDE_EXCLUSIVE);
  g_autofree char *name = sonde_metrics_dup_column_name(report->sheet->metrics, column);
  if (report->request->output == SONDE_OUTPUT_TEXT)
    print_assembly(report->sheet, assembly, column);
  else
    sonde_export_assembly(assembly, name, sonde_report_get_record_format(report), stdout);
  return sonde_finish_output();
}
