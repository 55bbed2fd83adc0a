#include "export.h"

#include <math.h>

static gboolean may_go_on(const SondeJob *job, FILE *stream) {
  return !ferror(stream) && !(job && g_cancellable_is_cancelled(job->cancellable));
}

typedef struct {
  SondeOutline *outline;
  const GArray *columns;
  const SondeJob *job;
  FILE *stream;
  SondeRecords *records;
  GArray *ids; // Those written for the current row and its ancestors, by level.
  gint64 last_id;
} Exporter;

static gboolean write_row(guint32 id, gpointer data) {
  Exporter *self = data;
  SondeTree *tree = sonde_outline_get_tree(self->outline);
  const SondeDatabase *database = sonde_tree_get_costs(tree)->tree->database;
  SondeRow row = sonde_tree_get_row(tree, id);
  guint level = sonde_outline_get_level(self->outline, id);
  g_array_append_vals(g_array_set_size(self->ids, level), &(gint64){++self->last_id}, 1);
  sonde_records_add_integer(self->records, self->last_id);
  sonde_records_add_integer(self->records,
                            level ? g_array_index(self->ids, gint64, level - 1) : -1);
  sonde_records_add_integer(self->records, level);
  sonde_records_add_name(self->records, sonde_kind_get_name(row.kind));
  sonde_records_add_name(self->records, row.scope->name);
  sonde_records_add_name(self->records, sonde_database_get_file(database, row.scope->file)->path);
  sonde_records_add_integer(self->records, row.scope->line ? (gint64)row.scope->line : -1);
  sonde_records_add_name(self->records, sonde_database_get_module(database, row.scope->module));
  for (guint i = 0; i < self->columns->len; i++)
    sonde_records_add_number(
        self->records, sonde_tree_get_value(tree, id, g_array_index(self->columns, guint, i)));
  return may_go_on(self->job, self->stream);
}

void sonde_export_outline(SondeOutline *outline, const GArray *columns, SondeRecordFormat format,
                          const SondeJob *job, FILE *stream) {
  const SondeMetrics *metrics = sonde_tree_get_sheet(sonde_outline_get_tree(outline))->metrics;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  static const char *const fixed[] = {"id",   "parent", "depth", "kind",
                                      "name", "file",   "line",  "module"};
  for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
    g_strv_builder_add(builder, fixed[i]);
  for (guint i = 0; i < columns->len; i++) {
    g_autofree char *name =
        sonde_metrics_dup_column_name(metrics, g_array_index(columns, guint, i));
    g_strv_builder_add(builder, name);
  }
  g_auto(GStrv) names = g_strv_builder_end(builder);
  g_autoptr(SondeRecords) records = sonde_records_begin(stream, format, (const char *const *)names);
  g_autoptr(GArray) ids = g_array_new(FALSE, TRUE, sizeof(gint64));
  sonde_outline_walk(outline, 0, write_row,
                     &(Exporter){outline, columns, job, stream, records, ids, 0});
}

typedef struct {
  SondeTree *tree;
  guint column;
  double scale;
  const SondeJob *job;
  FILE *stream;
  GString *path;
  GArray *lengths; // Of the path, by depth.
} Folder;

static gboolean fold_row(guint32 id, gpointer data) {
  const Folder *self = data;
  SondeRow row = sonde_tree_get_row(self->tree, id);
  g_string_truncate(
      self->path, g_array_index(g_array_set_size(self->lengths, row.depth), gsize, row.depth - 1));
  g_string_append(self->path, row.depth > 1 ? ";" : "");
  for (const char *at = row.scope->name; *at; at++)
    g_string_append_c(self->path, *at == ';' ? ',' : g_ascii_iscntrl(*at) ? ' ' : *at);
  g_array_append_val(self->lengths, self->path->len);
  double weight = sonde_tree_get_value(self->tree, id, self->column) * self->scale;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (round(weight) > 0)
    fprintf(self->stream, "%s %s\n", self->path->str,
            g_ascii_formatd(text, sizeof text, "%.0f", weight));
  return may_go_on(self->job, self->stream);
}

void sonde_export_folded(SondeSheet *sheet, guint metric, const SondeJob *job, FILE *stream) {
  g_autoptr(SondeTree) tree = sonde_tree_new(sheet, SONDE_VIEW_CALLEES);
  g_autoptr(GString) path = g_string_new(NULL);
  g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(gsize));
  double scale = g_str_equal(sheet->metrics->all[metric].unit, "s") ? 1e6 : 1;
  sonde_tree_sweep(
      tree, 0, fold_row,
      &(Folder){tree, sonde_column(metric, SONDE_EXCLUSIVE), scale, job, stream, path, lengths});
}

void sonde_export_json_node(JsonNode *node, FILE *stream) {
  g_autofree char *text = json_to_string(node, TRUE);
  fprintf(stream, "%s\n", text);
}
