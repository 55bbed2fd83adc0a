#include "profile-private.h"

#include "column-picker.h"
#include "filter-editor.h"
#include "query/search.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(SondeProfilePage, sonde_profile_page, ADW_TYPE_BIN)

const char *const sonde_tab_names[] = {"top-down", "bottom-up", "flat", "flame", NULL};

static gboolean is_current(SondeProfilePage *self) {
  return sonde_profile_get_outline(self) &&
         sonde_tree_get_sheet(sonde_profile_get_tree(self)) == self->run->sheet;
}

static guint carry_column(const SondeMetrics *from, guint column, const SondeSheet *to) {
  int metric =
      column / 2 < from->count ? sonde_metrics_find(to->metrics, from->all[column / 2].name) : -1;
  return metric < 0 ? sonde_column(to->costs->main_metric, SONDE_INCLUSIVE)
                    : sonde_column(metric, column % 2);
}

guint sonde_profile_get_column(SondeProfilePage *self) {
  return carry_column(self->metrics, self->column,
                      sonde_tree_get_sheet(sonde_profile_get_tree(self)));
}

// A caller is shown at its call, and so is a callee that has no source itself.
static const SondeScope *choose_place(SondeProfilePage *self) {
  SondeRow row = sonde_profile_get_row(self);
  return row.site && row.site->line && (self->tab == SONDE_TAB_BOTTOM_UP || !row.scope->line)
             ? row.site
             : row.scope;
}

void sonde_profile_update_panes(SondeProfilePage *self, const SondeScope *place) {
  sonde_profile_update_actions(self);
  if (!sonde_profile_get_outline(self))
    return;
  g_auto(SondeSubject) subject =
      sonde_subject_new(sonde_profile_get_tree(self), sonde_profile_get_selected(self),
                        sonde_profile_get_column(self));
  sonde_code_pane_show(self->code, &subject, place ? place : choose_place(self));
  gtk_stack_set_visible_child(
      self->details, self->detail == SONDE_DETAIL_PLOT ? (gpointer)self->plot : self->neighbours);
  if (self->detail == SONDE_DETAIL_PLOT)
    sonde_plot_view_show(self->plot, self->run, &subject, self->plot_kind);
  else
    sonde_neighbours_view_show(self->neighbours, self->run, &subject,
                               self->detail == SONDE_DETAIL_CALLERS ? SONDE_VIEW_CALLERS
                                                                    : SONDE_VIEW_CALLEES);
}

// A bottom-up row is the caller, so its callee is the row above.
void sonde_profile_show_call(SondeProfilePage *self, gboolean is_site) {
  SondeRow row = sonde_profile_get_row(self);
  gboolean is_caller = self->tab == SONDE_TAB_BOTTOM_UP && row.parent;
  sonde_profile_update_panes(
      self, is_site     ? row.site
            : is_caller ? sonde_tree_get_row(sonde_profile_get_tree(self), row.parent).scope
                        : row.scope);
}

static void note_chosen(SondeProfilePage *self, guint32 row) {
  self->tabs[self->tab].selected = row;
  self->tabs[self->tab].has_chosen = TRUE;
  SondeCallTree *tree = self->run->whole->tree;
  guint32 function = sonde_call_tree_find_function(
      tree, sonde_tree_get_row(sonde_profile_get_tree(self), row).scope - tree->scopes);
  sonde_run_set_highlight(self->run,
                          tree->scopes[function].kind == SONDE_KIND_FUNCTION ? function : 0);
  sonde_profile_update_panes(self, NULL);
}

static void on_row_selected(SondeProfilePage *self) {
  note_chosen(self, self->tab == SONDE_TAB_FLAME ? sonde_flame_view_get_selected(self->flame)
                                                 : sonde_tree_table_get_selected(self->table));
}

static void on_site_chosen(SondeProfilePage *self) {
  sonde_profile_show_call(self, TRUE);
}

static GtkWidget *get_view(SondeProfilePage *self) {
  return self->tab == SONDE_TAB_FLAME ? GTK_WIDGET(self->flame) : GTK_WIDGET(self->table);
}

static void show_empty(SondeProfilePage *self) {
  const SondeCosts *costs = self->run->sheet->costs;
  adw_status_page_set_description(
      self->empty_page,
      !costs->n_metrics ? _("This database holds no costs to draw. The trees show its call paths.")
      : costs != self->run->whole
          ? _("None lie in the selection. Widen it, or remove one of its chips above.")
          : _("The program ended too soon, or was paused throughout. Record it with a larger "
              "input."));
  gtk_stack_set_visible_child(self->views, GTK_WIDGET(self->empty_page));
}

void sonde_profile_show_tab(SondeProfilePage *self) {
  SondeTabState *state = &self->tabs[self->tab];
  if (!state->outline)
    return;
  const SondeSheet *sheet = sonde_tree_get_sheet(sonde_profile_get_tree(self));
  gboolean is_flame = self->tab == SONDE_TAB_FLAME;
  sonde_flame_view_show(self->flame, self->run, is_flame ? state->outline : NULL,
                        sonde_sheet_choose_additive(sheet, sonde_profile_get_column(self)),
                        state->selected, self->matches);
  if (!is_flame) {
    g_autoptr(GArray) columns = sonde_column_choice_list(self->columns, sheet->metrics);
    sonde_tree_table_show(self->table, state->outline, columns, state->selected);
    state->selected = sonde_tree_table_get_selected(self->table);
  }
  if (sonde_tree_count_children(sonde_profile_get_tree(self), 0) &&
      (!is_flame || sheet->costs->n_metrics))
    gtk_stack_set_visible_child(self->views, get_view(self));
  else
    show_empty(self);
  sonde_profile_update_panes(self, NULL);
}

void sonde_profile_select(SondeProfilePage *self, guint32 row) {
  SondeOutline *outline = sonde_profile_get_outline(self);
  if (!row)
    return;
  self->tabs[self->tab].selected = row;
  if (self->tab != SONDE_TAB_FLAME && sonde_outline_find_shown(outline, row)) {
    sonde_tree_table_select(self->table, row);
    return;
  }
  while (!sonde_outline_find_shown(outline, row))
    if (sonde_outline_get_flattening(outline))
      sonde_outline_set_flattening(outline, 0);
    else
      sonde_outline_zoom_out(outline);
  sonde_outline_reveal(outline, row);
  sonde_profile_show_tab(self);
  note_chosen(self, row);
}

void sonde_profile_follow_hot_path(SondeProfilePage *self) {
  const SondeTabState *state = &self->tabs[self->tab];
  self->owes_hot_path = !is_current(self);
  if (self->owes_hot_path || !self->run->whole->n_metrics)
    return;
  guint32 start = state->has_chosen && state->selected ? state->selected
                                                       : sonde_outline_get_zoom(state->outline);
  if (!start && sonde_outline_get_flattening(state->outline)) {
    g_autoptr(GArray) tops = sonde_outline_list_tops(state->outline);
    start = tops->len ? g_array_index(tops, guint32, 0) : 0;
  }
  guint32 row =
      sonde_tree_find_hot_path(sonde_profile_get_tree(self), start,
                               sonde_sheet_choose_additive(self->run->sheet, self->column));
  sonde_outline_set_expanded(state->outline, row, TRUE);
  sonde_profile_show_tab(self);
  sonde_profile_select(self, row);
}

static void settle_debts(SondeProfilePage *self) {
  sonde_profile_forget_found(self);
  sonde_profile_show_tab(self);
  if (self->owes_hot_path)
    sonde_profile_follow_hot_path(self);
  SondeJump jump = self->owed_jump;
  if (jump.context)
    sonde_profile_select(
        self, sonde_tree_find_node(sonde_profile_get_tree(self),
                                   self->run->sheet->costs->tree->node_by_context[jump.context]));
  if (jump.to_call)
    sonde_profile_show_call(self, TRUE);
  if (jump.to_source)
    gtk_widget_activate_action(GTK_WIDGET(self), "profile.code", "s", "source");
  else if (self->owes_focus)
    gtk_widget_grab_focus(get_view(self));
  self->owed_jump = (SondeJump){0};
  self->owes_focus = FALSE;
}

typedef struct {
  SondeOutline *outline;
  GArray *columns;
} Making;

// Statistics of the root read what those of other rows will need.
static void make_tree(gpointer data, const SondeJob *) {
  const Making *making = data;
  SondeTree *tree = sonde_outline_get_tree(making->outline);
  for (guint i = 0; i < making->columns->len; i++)
    sonde_tree_get_value(tree, 0, g_array_index(making->columns, guint, i));
  if (sonde_tree_count_children(tree, 0))
    sonde_tree_get_child(tree, 0, 0);
}

// A tree that begins with threads or modules opens on the first thing inside them.
static guint32 choose_first_row(SondeOutline *outline) {
  SondeTree *tree = sonde_outline_get_tree(outline);
  guint32 row = sonde_tree_count_children(tree, 0) ? sonde_tree_get_child(tree, 0, 0) : 0;
  if (sonde_tree_get_main_side(tree) == SONDE_INCLUSIVE && sonde_tree_count_children(tree, row))
    sonde_outline_reveal(outline, row = sonde_tree_get_child(tree, row, 0));
  return row;
}

static void on_made(gpointer owner, gpointer data) {
  SondeProfilePage *self = owner;
  SondeTabState *state = &self->tabs[self->tab];
  g_autoptr(SondeOutline) old = state->outline;
  state->outline = g_steal_pointer(&((Making *)data)->outline);
  state->selected = old ? sonde_outline_follow(state->outline, old, state->selected) : 0;
  if (!state->selected || !state->has_chosen)
    state->selected = choose_first_row(state->outline);
  settle_debts(self);
}

static void free_making(gpointer data) {
  Making *making = data;
  g_clear_pointer(&making->outline, sonde_outline_free);
  g_array_unref(making->columns);
  g_free(making);
}

// Only the tab in sight is kept up to date.
static void bring_up_to_date(SondeProfilePage *self) {
  static const SondeWorkType type = {make_tree, on_made, free_making};
  static const SondeView views[] = {SONDE_VIEW_TOP_DOWN, SONDE_VIEW_BOTTOM_UP, SONDE_VIEW_FLAT,
                                    SONDE_VIEW_CALLEES};
  SondeSheet *sheet = self->run->sheet;
  sonde_work_cancel(&self->making);
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (sonde_profile_get_outline(self) &&
      sonde_tree_get_costs(sonde_profile_get_tree(self)) == sheet->costs) {
    if (!is_current(self))
      sonde_tree_set_sheet(sonde_profile_get_tree(self), sheet);
    settle_debts(self);
    return;
  }
  SondeTree *tree = sonde_tree_new(sheet, views[self->tab]);
  if (sonde_profile_get_outline(self))
    sonde_tree_sort_as(tree, sonde_profile_get_tree(self));
  Making making = {sonde_outline_new(tree),
                   sonde_column_choice_list(self->columns, sheet->metrics)};
  sonde_work_start(&self->making, self, &type, g_memdup2(&making, sizeof making));
}

void sonde_profile_choose_tab(SondeProfilePage *self, SondeTab tab) {
  self->tab = tab;
  self->owes_hot_path = FALSE;
  self->owes_focus = TRUE;
  sonde_show_action_state(self->actions, "tab", g_variant_new_string(sonde_tab_names[tab]));
  // Until its tree is there, no other tab's rows may pass for this one's.
  if (!sonde_profile_get_outline(self) ||
      sonde_tree_get_costs(sonde_profile_get_tree(self)) != self->run->sheet->costs) {
    sonde_tree_table_show(self->table, NULL, NULL, 0);
    sonde_flame_view_show(self->flame, self->run, NULL, 0, 0, NULL);
    sonde_profile_forget_found(self);
    sonde_profile_update_actions(self);
  }
  bring_up_to_date(self);
}

void sonde_profile_page_jump(SondeProfilePage *self, SondeJump jump) {
  self->owed_jump = jump;
  sonde_profile_choose_tab(self, SONDE_TAB_TOP_DOWN);
}

static void on_sheet_changed(SondeProfilePage *self) {
  const SondeSheet *sheet = self->run->sheet;
  g_autoptr(SondeMetrics) before = self->metrics;
  self->metrics = sonde_metrics_ref(sheet->metrics);
  self->column = carry_column(before, self->column, sheet);
  sonde_column_choice_meet(self->columns, sheet->metrics);
  sonde_profile_update_menus(self);
  bring_up_to_date(self);
}

static void on_sorted(SondeProfilePage *self) {
  guint column = sonde_tree_get_sort_column(sonde_profile_get_tree(self));
  if (column != SONDE_COLUMN_NAME)
    self->column = carry_column(sonde_tree_get_sheet(sonde_profile_get_tree(self))->metrics,
                                sonde_column_with(column, SONDE_STATISTIC_NONE), self->run->sheet);
  sonde_profile_forget_found(self);
  sonde_profile_update_menus(self);
  sonde_profile_update_panes(self, NULL);
}

static void on_columns_moved(SondeProfilePage *self) {
  g_autoptr(GArray) columns = sonde_tree_table_list_columns(self->table);
  if (sonde_profile_get_outline(self))
    sonde_column_choice_set(self->columns,
                            sonde_tree_get_sheet(sonde_profile_get_tree(self))->metrics, columns);
}

static void on_popover_closed(SondeProfilePage *self) {
  gtk_widget_grab_focus(get_view(self));
}

static void set_popover(SondeProfilePage *self, GtkMenuButton *button, GtkWidget *popover) {
  gtk_menu_button_set_popover(button, popover);
  sonde_follow(popover, "closed", on_popover_closed, self);
}

GtkWidget *sonde_profile_page_new(SondeRun *run) {
  enum { SCOPE_WIDTH = 400 };
  SondeProfilePage *self = g_object_new(SONDE_TYPE_PROFILE_PAGE, NULL);
  self->run = g_object_ref(run);
  self->columns = sonde_column_choice_new(run->sheet);
  self->metrics = sonde_metrics_ref(run->sheet->metrics);
  self->column = sonde_column(run->whole->main_metric, SONDE_INCLUSIVE);
  gboolean has_spread = sonde_column_choice_has_spread(self->columns, run->sheet);
  gtk_widget_set_visible(self->plot_button, has_spread);
  self->detail =
      has_spread && run->sheet->units->len > 1 ? SONDE_DETAIL_PLOT : SONDE_DETAIL_CALLERS;
  self->owes_focus = TRUE;
  self->table = sonde_tree_table_new(run, self->row_menu, SCOPE_WIDTH);
  gtk_stack_add_child(self->views, GTK_WIDGET(self->table));
  gtk_stack_set_visible_child(self->views, GTK_WIDGET(self->table));
  set_popover(self, self->filter_button, sonde_filter_editor_new(run));
  set_popover(self, self->columns_button, sonde_column_picker_new(run, self->columns));
  sonde_profile_add_actions(self);
  sonde_profile_set_up_finding(self);
  sonde_profile_update_menus(self);
  sonde_follow(self->table, "row-selected", on_row_selected, self);
  sonde_follow(self->table, "site-chosen", on_site_chosen, self);
  sonde_follow(self->table, "sorted", on_sorted, self);
  sonde_follow(self->table, "columns-moved", on_columns_moved, self);
  sonde_follow(self->flame, "row-selected", on_row_selected, self);
  sonde_follow(self->neighbours, "function-chosen", sonde_profile_find_function, self);
  sonde_follow(self->columns, "changed", sonde_profile_show_tab, self);
  sonde_follow(run, "sheet-changed", on_sheet_changed, self);
  sonde_follow(run, "request-changed", sonde_profile_update_actions, self);
  g_signal_connect_after(self, "map", G_CALLBACK(bring_up_to_date), NULL);
  return GTK_WIDGET(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, get_view(SONDE_PROFILE_PAGE(widget)));
}

static void finalize(GObject *object) {
  SondeProfilePage *self = SONDE_PROFILE_PAGE(object);
  for (SondeTab tab = 0; tab < SONDE_N_TABS; tab++)
    g_clear_pointer(&self->tabs[tab].outline, sonde_outline_free);
  g_object_unref(self->run);
  g_object_unref(self->columns);
  sonde_metrics_unref(self->metrics);
  g_free(self->matches);
  g_clear_pointer(&self->found, g_array_unref);
  G_OBJECT_CLASS(sonde_profile_page_parent_class)->finalize(object);
}

static void sonde_profile_page_class_init(SondeProfilePageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  g_type_ensure(SONDE_TYPE_CODE_PANE);
  g_type_ensure(SONDE_TYPE_FLAME_VIEW);
  g_type_ensure(SONDE_TYPE_NEIGHBOURS_VIEW);
  g_type_ensure(SONDE_TYPE_PLOT_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/profile-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, views);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, details);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, empty_page);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, flame);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, code);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, plot);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, plot_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, neighbours);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, find_bar);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, find_entry);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, find_result);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, filter_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, columns_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, metrics_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, export_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, column_button);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, metrics_menu);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, column_menu);
  gtk_widget_class_bind_template_child(widget, SondeProfilePage, row_menu);
}

static void sonde_profile_page_init(SondeProfilePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
