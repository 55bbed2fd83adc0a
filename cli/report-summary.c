// The overview, the dearest functions, and the hot path.
#include "report.h"

#include "command.h"
#include "insight/study/study.h"
#include "query/description.h"
#include "query/search.h"
#include "query/wording.h"
#include "report-cells.h"

static void add_cost(SondeTable *table, SondeTree *tree, guint32 row, guint column) {
  sonde_add_cost(table, sonde_tree_get_sheet(tree), column,
                 sonde_tree_get_value(tree, row, column));
}

// By a metric that does not add up, the order is that of the main one.
static void print_top_functions(SondeTree *tree, guint metric, guint most, double threshold) {
  const SondeSheet *sheet = sonde_tree_get_sheet(tree);
  g_autoptr(SondeTable) table = sonde_table_new("rrll");
  guint exclusive = sonde_column(metric, SONDE_EXCLUSIVE);
  guint order = sonde_column(sonde_sheet_choose_additive(sheet, exclusive), SONDE_EXCLUSIVE);
  sonde_tree_sort(tree, order, TRUE);
  sonde_table_add(table, _("Exclusive"));
  sonde_table_add(table, _("Inclusive"));
  sonde_table_add(table, _("Function"));
  sonde_table_add(table, _("Where"));
  for (guint i = 0; i < MIN(most, sonde_tree_count_children(tree, 0)); i++) {
    guint32 id = sonde_tree_get_child(tree, 0, i);
    if (sonde_tree_get_value(tree, id, order) <= threshold * sheet->totals[order])
      break;
    SondeRow row = sonde_tree_get_row(tree, id);
    add_cost(table, tree, id, exclusive);
    add_cost(table, tree, id, sonde_column(metric, SONDE_INCLUSIVE));
    sonde_add_row_label(table, &row, 0);
    sonde_table_take(table, sonde_scope_dup_place(sheet->costs->tree, row.scope));
  }
  g_autofree char *total = sonde_sheet_format(sheet, exclusive, sheet->totals[exclusive]);
  g_autofree char *name = sonde_dup_printable(sheet->metrics->all[metric].name);
  printf("\n%s: %s\n", name, total);
  sonde_table_print(table, 2, stdout);
}

static void print_hot_path(SondeSheet *sheet, guint metric) {
  enum { KEPT_AT_EACH_END = 12 };
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_TOP_DOWN);
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 id = sonde_tree_find_hot_path(tree, 0, metric); id;
       id = sonde_tree_get_row(tree, id).parent)
    g_array_append_val(path, id);
  g_autoptr(SondeTable) table = sonde_table_new("rl");
  for (guint i = path->len, level = 0; i-- > 0; level++) {
    if (level == KEPT_AT_EACH_END && i > KEPT_AT_EACH_END) {
      sonde_table_add(table, "");
      sonde_table_take(table, g_strdup_printf("%*s…", (int)level * 2, ""));
      i = KEPT_AT_EACH_END;
      continue;
    }
    SondeRow row = sonde_tree_get_row(tree, g_array_index(path, guint32, i));
    add_cost(table, tree, g_array_index(path, guint32, i), sonde_column(metric, SONDE_INCLUSIVE));
    sonde_add_row_label(table, &row, level);
  }
  printf("\n%s\n", _("Hot path"));
  sonde_table_print(table, 2, stdout);
}

void sonde_report_print_title(const SondeReport *report) {
  const SondeDatabase *database = report->whole->database;
  const SondeFacts *facts = sonde_database_get_facts(database);
  g_autofree char *title =
      sonde_dup_printable(facts ? facts->command : sonde_database_get_title(database));
  g_autofree char *size = sonde_describe_size(database);
  puts(title);
  if (!sonde_study_get_kind(database))
    puts(size);
}

int sonde_report_summary(const SondeReport *report) {
  enum { FIRST_METRIC_ROWS = 15, OTHER_METRIC_ROWS = 5 };
  const SondeReportRequest *request = report->request;
  if (request->output != SONDE_OUTPUT_TEXT || request->statistics || request->find ||
      request->scope)
    return sonde_report_tree(report);
  sonde_report_print_title(report);
  g_autoptr(SondeOverview) overview = sonde_overview_new(report->sheet, NULL);
  gboolean is_study = !overview->parts[SONDE_OVERVIEW_FUNCTIONS];
  if (is_study || sonde_overview_has(overview, SONDE_OVERVIEW_FUNCTIONS))
    sonde_print_overview(overview);
  if (is_study)
    return sonde_finish_output();
  g_autoptr(SondeTree) functions = sonde_tree_new(report->sheet, SONDE_VIEW_FUNCTIONS);
  guint n_shown = 0;
  for (guint i = 0; report->sheet->costs->n_metrics && i < report->shown->len; i++) {
    guint metric = g_array_index(report->shown, guint, i);
    if (metric < report->sheet->costs->n_metrics &&
        sonde_costs_get_total(report->sheet->costs, metric) == 0)
      continue;
    print_top_functions(functions, metric, n_shown ? OTHER_METRIC_ROWS : FIRST_METRIC_ROWS,
                        request->threshold);
    if (n_shown++ == 0)
      print_hot_path(report->sheet, sonde_sheet_choose_additive(
                                        report->sheet, sonde_column(metric, SONDE_INCLUSIVE)));
  }
  if (!n_shown)
    printf("\n%s\n", _("There are no samples here."));
  return sonde_finish_output();
}
