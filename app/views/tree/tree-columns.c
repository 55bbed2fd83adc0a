// The tree table's columns: their cells, their order and their sort.
#include "tree-table-private.h"

#include "commands.h"
#include "cost-cell.h"
#include "scope-cell.h"
#include "views/cell-text.h"

#include <glib/gi18n.h>
#include <math.h>

#define COLUMN_KEY "sonde-column"

static guint get_id(gpointer column) {
  return GPOINTER_TO_UINT(g_object_get_data(column, COLUMN_KEY));
}

// The view owns its columns.
static GtkColumnViewColumn *get_column(SondeTreeTable *self, guint position) {
  g_autoptr(GtkColumnViewColumn) column =
      g_list_model_get_item(gtk_column_view_get_columns(self->view), position);
  return column;
}

static void fill_cell(SondeTreeTable *self, GtkListItem *item, GtkColumnViewColumn *column) {
  GtkWidget *cell = gtk_list_item_get_child(item);
  guint32 row = sonde_tree_model_get_row(self->model, gtk_list_item_get_position(item));
  if (column == self->scope_column)
    sonde_scope_cell_show(SONDE_SCOPE_CELL(cell), row, self->run->palette);
  else if (row && !self->is_arranging)
    sonde_cost_cell_show(SONDE_COST_CELL(cell), sonde_tree_get_sheet(self->tree), get_id(column),
                         sonde_tree_get_value(self->tree, row, get_id(column)));
  sonde_tree_table_order_statistics(self);
}

void sonde_tree_table_fill_cells(SondeTreeTable *self) {
  GHashTableIter items;
  g_hash_table_iter_init(&items, self->items);
  for (gpointer item, column; g_hash_table_iter_next(&items, &item, &column);)
    fill_cell(self, item, column);
}

GtkWidget *sonde_tree_table_find_scope_cell(SondeTreeTable *self) {
  GHashTableIter items;
  g_hash_table_iter_init(&items, self->items);
  for (gpointer item, column; g_hash_table_iter_next(&items, &item, &column);)
    if (column == self->scope_column && gtk_list_item_get_selected(item))
      return gtk_list_item_get_child(item);
  return NULL;
}

static void on_setup(SondeTreeTable *self, GtkListItem *item, GObject *factory) {
  gboolean is_scope = g_object_get_data(factory, COLUMN_KEY) == self->scope_column;
  GtkWidget *cell =
      is_scope ? sonde_scope_cell_new(self->model) : g_object_new(SONDE_TYPE_COST_CELL, NULL);
  if (is_scope)
    sonde_follow(cell, "site-clicked", sonde_tree_table_choose_site, self);
  g_object_set_data(G_OBJECT(cell), "sonde-item", item);
  gtk_list_item_set_child(item, cell);
}

static void on_bind(SondeTreeTable *self, GtkListItem *item, GObject *factory) {
  g_hash_table_insert(self->items, item, g_object_get_data(factory, COLUMN_KEY));
  fill_cell(self, item, g_object_get_data(factory, COLUMN_KEY));
}

static void on_unbind(SondeTreeTable *self, GtkListItem *item) {
  g_hash_table_remove(self->items, item);
}

// GTK 4.8 does not tell which column sorts, but it asks that column's sorter first.
static int note_compared(gconstpointer, gconstpointer, gpointer column) {
  GtkColumnView *view = gtk_column_view_column_get_column_view(column);
  SONDE_TREE_TABLE(gtk_widget_get_ancestor(GTK_WIDGET(view), SONDE_TYPE_TREE_TABLE))->compared =
      column;
  return GTK_ORDERING_SMALLER;
}

// The first click on a column of values puts the greatest first.
static void on_sort_changed(SondeTreeTable *self, GtkSorterChange, GtkSorter *sorter) {
  if (self->is_arranging || !self->tree)
    return;
  self->compared = NULL;
  gboolean descending = gtk_sorter_compare(sorter, self, self->model) == GTK_ORDERING_LARGER;
  if (!self->compared)
    return;
  guint id = get_id(self->compared);
  sonde_tree_table_sort(self, id,
                        id == sonde_tree_get_sort_column(self->tree) ? descending
                                                                     : id != SONDE_COLUMN_NAME);
}

void sonde_tree_table_step_sort(SondeTreeTable *self, int step) {
  guint count = g_list_model_get_n_items(gtk_column_view_get_columns(self->view)), position = 0;
  if (!self->tree || !count)
    return;
  while (position < count &&
         get_id(get_column(self, position)) != sonde_tree_get_sort_column(self->tree))
    position++;
  guint id = get_id(get_column(self, (position + count + step) % count));
  sonde_tree_table_sort(self, id,
                        step ? id != SONDE_COLUMN_NAME : !sonde_tree_is_descending(self->tree));
}

static GtkColumnViewColumn *add_column(SondeTreeTable *self, const char *title) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  sonde_follow(factory, "setup", on_setup, self);
  sonde_follow(factory, "bind", on_bind, self);
  sonde_follow(factory, "unbind", on_unbind, self);
  g_autoptr(GtkColumnViewColumn) column = gtk_column_view_column_new(title, factory);
  g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(note_compared, column, NULL);
  g_object_set_data(G_OBJECT(factory), COLUMN_KEY, column);
  g_object_set_data(G_OBJECT(column), COLUMN_KEY, GUINT_TO_POINTER(SONDE_COLUMN_NAME));
  gtk_column_view_column_set_sorter(column, GTK_SORTER(sorter));
  gtk_column_view_column_set_resizable(column, TRUE);
  self->scope_column = self->scope_column ? self->scope_column : column;
  gtk_column_view_append_column(self->view, column);
  return column;
}

static void on_columns_changed(SondeTreeTable *self, guint, guint, guint added) {
  if (added && !self->is_arranging)
    g_signal_emit_by_name(self, "columns-moved");
}

void sonde_tree_table_set_up_columns(SondeTreeTable *self, int scope_width) {
  add_column(self, _("Scope"));
  gtk_column_view_column_set_fixed_width(self->scope_column, scope_width);
  gtk_column_view_column_set_expand(self->scope_column, TRUE);
  sonde_follow(gtk_column_view_get_sorter(self->view), "changed", on_sort_changed, self);
  sonde_follow(gtk_column_view_get_columns(self->view), "items-changed", on_columns_changed, self);
}

void sonde_tree_table_set_title(SondeTreeTable *self, const char *title) {
  gtk_column_view_column_set_title(self->scope_column, title);
}

static GMenuModel *new_heading_menu(const SondeSheet *sheet, guint id) {
  GMenu *menu = g_menu_new();
  const SondeMetricInfo *info = &sheet->metrics->all[sonde_column_get_metric(id)];
  if (sonde_sheet_has_units(sheet))
    sonde_menu_add(menu, _("Add Min, Mean, Max, Deviation and Imbalance"), "profile.add-statistics",
                   g_variant_new_uint32(id));
  if (info->definition)
    sonde_menu_add(menu, _("Edit Formula…"), "profile.edit-metric",
                   g_variant_new_string(info->name));
  sonde_menu_add(menu, _("Hide Column"), "profile.hide-column", g_variant_new_uint32(id));
  return G_MENU_MODEL(menu);
}

static void set_column(SondeTreeTable *self, GtkColumnViewColumn *column, guint id) {
  const SondeSheet *sheet = sonde_tree_get_sheet(self->tree);
  g_autofree char *name = sonde_metrics_dup_column_title(sheet->metrics, id);
  guint metric = sonde_column_get_metric(id);
  gboolean is_unknown =
      metric < sheet->costs->n_metrics && !sonde_costs_knows(sheet->costs, metric);
  g_autofree char *title =
      is_unknown ? g_strdup_printf(_("%s: no time information"), name) : g_strdup(name);
  if (get_id(column) == id && !g_strcmp0(title, gtk_column_view_column_get_title(column)))
    return;
  g_object_set_data(G_OBJECT(column), COLUMN_KEY, GUINT_TO_POINTER(id));
  gtk_column_view_column_set_title(column, title);
  g_autoptr(GMenuModel) menu = self->menu ? new_heading_menu(sheet, id) : NULL;
  gtk_column_view_column_set_header_menu(column, menu);
}

// Making a column's cells is slow, so those that are there take on new meanings.
void sonde_tree_table_set_columns(SondeTreeTable *self, const GArray *ids) {
  GtkColumnViewColumn *sorted =
      sonde_tree_get_sort_column(self->tree) == SONDE_COLUMN_NAME ? self->scope_column : NULL;
  self->is_arranging = TRUE;
  guint position = 0;
  for (guint i = 0; i < ids->len; i++, position++) {
    position += get_column(self, position) == self->scope_column;
    GtkColumnViewColumn *column = get_column(self, position);
    column = column ? column : add_column(self, "");
    set_column(self, column, g_array_index(ids, guint, i));
    sorted = get_id(column) == sonde_tree_get_sort_column(self->tree) ? column : sorted;
  }
  gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
  for (GtkColumnViewColumn *column; (column = get_column(self, position));)
    if (column == self->scope_column)
      position++;
    else
      gtk_column_view_remove_column(self->view, column);
  gtk_column_view_sort_by_column(self->view, sorted,
                                 sonde_tree_is_descending(self->tree) ? GTK_SORT_DESCENDING
                                                                      : GTK_SORT_ASCENDING);
  self->is_arranging = FALSE;
}

GArray *sonde_tree_table_list_columns(SondeTreeTable *self) {
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; get_column(self, i); i++)
    if (get_column(self, i) != self->scope_column)
      g_array_append_vals(ids, &(guint){get_id(get_column(self, i))}, 1);
  return ids;
}

void sonde_tree_table_fit_columns(SondeTreeTable *self, gboolean to_headings) {
  for (guint i = 0; self->tree && get_column(self, i); i++) {
    GtkColumnViewColumn *column = get_column(self, i);
    if (column == self->scope_column)
      continue;
    double ems =
        sonde_sheet_has_shares(sonde_tree_get_sheet(self->tree), get_id(column)) ? 9.4 : 5.5;
    GtkWidget *cell = sonde_tree_table_find_scope_cell(self);
    gtk_column_view_column_set_fixed_width(
        column, to_headings ? -1 : (int)ceil(ems * sonde_get_em(cell ? cell : GTK_WIDGET(self))));
  }
}
