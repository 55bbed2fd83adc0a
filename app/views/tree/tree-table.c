#include "tree-table-private.h"

#include "commands.h"
#include "scope-cell.h"

G_DEFINE_FINAL_TYPE(SondeTreeTable, sonde_tree_table, ADW_TYPE_BIN)

guint32 sonde_tree_table_get_selected(SondeTreeTable *self) {
  return self->selected;
}

// The indentation slides only when the selected row would otherwise lack room or ancestors.
static void keep_selected_in_sight(SondeTreeTable *self) {
  enum { NAME_PIXELS = 290, LEAST_LEVELS = 4, USUAL_WIDTH = 400 };
  GtkWidget *cell = sonde_tree_table_find_scope_cell(self);
  int width = cell && gtk_widget_get_width(cell) ? gtk_widget_get_width(cell) : USUAL_WIDTH;
  int n_levels = MAX((width - NAME_PIXELS) / SONDE_INDENT_PIXELS, LEAST_LEVELS);
  int level = self->selected ? (int)sonde_outline_get_level(self->outline, self->selected) : 0;
  int flush = (int)sonde_tree_model_get_flush_level(self->model);
  sonde_tree_model_set_flush_level(self->model,
                                   MAX(CLAMP(flush, level - n_levels, level - LEAST_LEVELS), 0));
}

static void note_selected(SondeTreeTable *self, guint32 row) {
  if (row == self->selected)
    return;
  self->selected = row;
  keep_selected_in_sight(self);
  g_signal_emit_by_name(self, "row-selected");
}

static void on_selection_changed(SondeTreeTable *self) {
  guint32 row =
      sonde_tree_model_get_row(self->model, gtk_single_selection_get_selected(self->selection));
  if (row && !self->is_reshaping)
    note_selected(self, row);
}

// A selected row that has been hidden passes the selection to the row that hides it.
static void on_shape_changed(SondeTreeTable *self) {
  sonde_tree_table_fill_cells(self);
  guint32 row = self->outline ? sonde_outline_find_shown(self->outline, self->selected) : 0;
  gboolean was_reshaping = self->is_reshaping;
  self->is_reshaping = TRUE;
  gtk_single_selection_set_selected(self->selection, sonde_tree_model_find(self->model, row));
  self->is_reshaping = was_reshaping;
  if (!was_reshaping)
    note_selected(self, row);
}

static gboolean has_focus(SondeTreeTable *self) {
  GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
  GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;
  return focus && gtk_widget_is_ancestor(focus, GTK_WIDGET(self->view));
}

static void focus_selected(SondeTreeTable *self) {
  GtkWidget *cell = sonde_tree_table_find_scope_cell(self);
  if (cell && self->wants_focus)
    gtk_widget_grab_focus(gtk_widget_get_parent(gtk_widget_get_parent(cell)));
}

// All rows are equally high. One that is out of sight comes to lie below its ancestors.
static void scroll_to_selected(SondeTreeTable *self) {
  GtkAdjustment *view = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view));
  double page = gtk_adjustment_get_page_size(view), top = gtk_adjustment_get_value(view);
  double height =
      gtk_adjustment_get_upper(view) / MAX(g_list_model_get_n_items(G_LIST_MODEL(self->model)), 1);
  double y = self->selected ? height * gtk_single_selection_get_selected(self->selection) : 0;
  if (self->must_scroll || y < top || y + height > top + page)
    gtk_adjustment_set_value(view, y - 0.7 * page);
  self->must_scroll = FALSE;
}

// The list can only scroll once it has been laid out, and focus a row that it shows.
static gboolean approach_selected(GtkWidget *widget, GdkFrameClock *, gpointer) {
  SondeTreeTable *self = SONDE_TREE_TABLE(widget);
  if (!gtk_widget_get_mapped(widget)) {
    self->pending_frames = 0;
  } else if (--self->pending_frames == 1) {
    scroll_to_selected(self);
  } else if (!self->pending_frames) {
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
    self->wants_focus &= !focus || !(GTK_IS_EDITABLE(focus) || GTK_IS_TEXT_VIEW(focus) ||
                                     gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER));
    focus_selected(self);
    self->wants_focus = FALSE;
  }
  return self->pending_frames > 0;
}

static void show_selected(SondeTreeTable *self) {
  if (!self->pending_frames)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), approach_selected, NULL, NULL);
  self->pending_frames = 3;
  focus_selected(self);
}

static void list_anew(SondeTreeTable *self) {
  self->wants_focus |= has_focus(self);
  self->is_reshaping = TRUE;
  sonde_tree_model_list_anew(self->model);
  self->is_reshaping = FALSE;
  keep_selected_in_sight(self);
  show_selected(self);
}

static void fill_order(gpointer order, const SondeJob *job) {
  sonde_statistics_order_fill(order, job);
}

static void on_order_filled(gpointer owner, gpointer order) {
  SondeTreeTable *self = owner;
  self->has_ordered = FALSE;
  if (sonde_tree_accept_order(self->tree, order))
    list_anew(self);
  sonde_tree_table_fill_cells(self);
}

static gboolean place_order(GtkWidget *widget, GdkFrameClock *, gpointer) {
  static const SondeWorkType type = {fill_order, on_order_filled,
                                     (GDestroyNotify)sonde_statistics_order_free};
  SondeTreeTable *self = SONDE_TREE_TABLE(widget);
  self->order_callback = 0;
  SondeStatisticsOrder *order =
      self->tree && !self->has_ordered ? sonde_tree_take_order(self->tree) : NULL;
  if (order) {
    self->has_ordered = TRUE;
    sonde_work_start(&self->ordering, self, &type, order);
  }
  return G_SOURCE_REMOVE;
}

void sonde_tree_table_order_statistics(SondeTreeTable *self) {
  if (!self->order_callback)
    self->order_callback = gtk_widget_add_tick_callback(GTK_WIDGET(self), place_order, NULL, NULL);
}

void sonde_tree_table_show(SondeTreeTable *self, SondeOutline *outline, const GArray *columns,
                           guint32 row) {
  self->outline = outline;
  self->tree = outline ? sonde_outline_get_tree(outline) : NULL;
  sonde_work_cancel(&self->ordering);
  self->has_ordered = FALSE;
  if (self->tree)
    sonde_tree_defer_statistics(self->tree);
  self->selected = outline ? sonde_outline_find_shown(outline, row) : 0;
  sonde_tree_model_set_outline(self->model, outline);
  if (outline)
    sonde_tree_table_set_columns(self, columns);
  list_anew(self);
}

void sonde_tree_table_sort(SondeTreeTable *self, guint column, gboolean descending) {
  sonde_tree_sort(self->tree, column, descending);
  g_autoptr(GArray) columns = sonde_tree_table_list_columns(self);
  sonde_tree_table_show(self, self->outline, columns, self->selected);
  g_signal_emit_by_name(self, "sorted");
}

void sonde_tree_table_select(SondeTreeTable *self, guint32 row) {
  self->selected = row;
  if (sonde_outline_reveal(self->outline, row)) {
    self->must_scroll = TRUE;
    list_anew(self);
  } else {
    self->wants_focus |= has_focus(self);
    gtk_single_selection_set_selected(self->selection, sonde_tree_model_find(self->model, row));
    keep_selected_in_sight(self);
    show_selected(self);
  }
  g_signal_emit_by_name(self, "row-selected");
}

void sonde_tree_table_choose_site(SondeTreeTable *self, guint32 row) {
  sonde_tree_table_select(self, row);
  g_signal_emit_by_name(self, "site-chosen");
}

static void on_row_activated(SondeTreeTable *self, guint position) {
  guint32 row = sonde_tree_model_get_row(self->model, position);
  gboolean is_handled = FALSE;
  g_signal_emit_by_name(self, "row-activated", &is_handled);
  if (!is_handled)
    sonde_tree_model_set_expanded(self->model, row, !sonde_outline_is_expanded(self->outline, row));
}

static void expand(GSimpleAction *, GVariant *, gpointer data) {
  SondeTreeTable *self = data;
  if (!self->selected || !sonde_tree_count_children(self->tree, self->selected))
    return;
  if (sonde_outline_is_expanded(self->outline, self->selected))
    sonde_tree_table_select(self, sonde_tree_get_child(self->tree, self->selected, 0));
  else
    sonde_tree_model_set_expanded(self->model, self->selected, TRUE);
}

static void collapse(GSimpleAction *, GVariant *, gpointer data) {
  SondeTreeTable *self = data;
  if (!self->selected)
    return;
  if (sonde_outline_is_expanded(self->outline, self->selected) &&
      sonde_tree_count_children(self->tree, self->selected))
    sonde_tree_model_set_expanded(self->model, self->selected, FALSE);
  else if (sonde_outline_get_level(self->outline, self->selected))
    sonde_tree_table_select(self, sonde_tree_get_row(self->tree, self->selected).parent);
}

static void copy(GSimpleAction *, GVariant *, gpointer data) {
  SondeTreeTable *self = data;
  if (!self->selected)
    return;
  g_autoptr(GString) text =
      g_string_new(sonde_tree_get_row(self->tree, self->selected).scope->name);
  g_autoptr(GArray) columns = sonde_tree_table_list_columns(self);
  for (guint i = 0; i < columns->len; i++) {
    guint column = g_array_index(columns, guint, i);
    g_autofree char *value =
        sonde_sheet_format(sonde_tree_get_sheet(self->tree), column,
                           sonde_tree_get_value(self->tree, self->selected, column));
    g_string_append_printf(text, "\t%s", value);
  }
  gdk_clipboard_set_text(gtk_widget_get_clipboard(data), text->str);
}

static void step_sort(GSimpleAction *, GVariant *step, gpointer self) {
  sonde_tree_table_step_sort(self, g_variant_get_int32(step));
}

static void pop_up_menu(SondeTreeTable *self, double x, double y) {
  gtk_popover_set_pointing_to(GTK_POPOVER(self->menu), &(GdkRectangle){(int)x, (int)y, 1, 1});
  gtk_popover_popup(GTK_POPOVER(self->menu));
}

static void show_menu(GSimpleAction *, GVariant *, gpointer data) {
  SondeTreeTable *self = data;
  GtkWidget *cell = sonde_tree_table_find_scope_cell(self);
  graphene_rect_t box;
  if (self->menu && cell && gtk_widget_compute_bounds(cell, data, &box))
    pop_up_menu(self, box.origin.x + box.size.width / 2, box.origin.y + box.size.height);
}

static void on_secondary_click(SondeTreeTable *self, int, double x, double y) {
  GtkWidget *cell = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);
  if (cell && gtk_widget_get_first_child(cell))
    cell = gtk_widget_get_first_child(cell);
  GtkListItem *item = cell ? g_object_get_data(G_OBJECT(cell), "sonde-item") : NULL;
  if (!item || !self->menu)
    return;
  gtk_single_selection_set_selected(self->selection, gtk_list_item_get_position(item));
  pop_up_menu(self, x, y);
}

static void on_menu_closed(SondeTreeTable *self) {
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

SondeTreeTable *sonde_tree_table_new(SondeRun *run, GMenuModel *menu, int scope_width) {
  static const GActionEntry actions[] = {{"expand", expand},
                                         {"collapse", collapse},
                                         {"copy", copy},
                                         {"menu", show_menu},
                                         {"sort", step_sort, "i"}};
  SondeTreeTable *self = g_object_new(SONDE_TYPE_TREE_TABLE, NULL);
  self->run = g_object_ref(run);
  if (menu) {
    self->menu = g_object_new(GTK_TYPE_POPOVER_MENU, "menu-model", menu, "has-arrow", FALSE,
                              "halign", GTK_ALIGN_START, NULL);
    gtk_widget_set_parent(self->menu, GTK_WIDGET(self));
    sonde_follow(self->menu, "closed", on_menu_closed, self);
  }
  sonde_add_actions(self, "table", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self->view, SONDE_KEYS_TABLE);
  sonde_tree_table_set_up_columns(self, scope_width);
  gtk_column_view_set_reorderable(self->view, menu != NULL);
  gtk_column_view_set_model(self->view, GTK_SELECTION_MODEL(self->selection));
  sonde_follow(self->model, "shape-changed", on_shape_changed, self);
  sonde_follow(self->selection, "selection-changed", on_selection_changed, self);
  sonde_follow(run, "colours-changed", sonde_tree_table_fill_cells, self);
  return self;
}

static gboolean grab_focus(GtkWidget *widget) {
  SondeTreeTable *self = SONDE_TREE_TABLE(widget);
  self->wants_focus = TRUE;
  if (!self->selected && sonde_tree_model_get_row(self->model, 0))
    sonde_tree_table_select(self, sonde_tree_model_get_row(self->model, 0));
  if (!sonde_tree_table_find_scope_cell(self))
    gtk_widget_grab_focus(GTK_WIDGET(self->view));
  show_selected(self);
  return TRUE;
}

// The view reports changes of its sort and selection as it takes itself apart.
static void dispose(GObject *object) {
  sonde_work_cancel(&SONDE_TREE_TABLE(object)->ordering);
  SondeTreeTable *self = SONDE_TREE_TABLE(object);
  self->is_arranging = self->is_reshaping = TRUE;
  self->outline = NULL;
  self->tree = NULL;
  sonde_tree_model_set_outline(self->model, NULL);
  g_clear_pointer(&self->menu, gtk_widget_unparent);
  G_OBJECT_CLASS(sonde_tree_table_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  SondeTreeTable *self = SONDE_TREE_TABLE(object);
  g_object_unref(self->selection);
  g_object_unref(self->model);
  g_object_unref(self->run);
  g_hash_table_unref(self->items);
  G_OBJECT_CLASS(sonde_tree_table_parent_class)->finalize(object);
}

static void sonde_tree_table_class_init(SondeTreeTableClass *class) {
  static const char *const signals[] = {"row-selected", "site-chosen", "sorted", "columns-moved"};
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
    g_signal_new(signals[i], SONDE_TYPE_TREE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
  g_signal_new("row-activated", SONDE_TYPE_TREE_TABLE, G_SIGNAL_RUN_LAST, 0,
               g_signal_accumulator_true_handled, NULL, NULL, G_TYPE_BOOLEAN, 0);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/tree-table.ui");
  gtk_widget_class_bind_template_child(widget, SondeTreeTable, view);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, on_secondary_click);
}

static void sonde_tree_table_init(SondeTreeTable *self) {
  self->items = g_hash_table_new(NULL, NULL);
  self->model = g_object_new(SONDE_TYPE_TREE_MODEL, NULL);
  self->selection = g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect",
                                 TRUE, "model", self->model, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
}
