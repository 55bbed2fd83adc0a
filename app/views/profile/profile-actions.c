#include "profile-private.h"

#include "exporting.h"
#include "filter-editor.h"
#include "formula-editor.h"
#include "query/export.h"
#include "query/pattern.h"
#include "text-size.h"

#include <glib/gi18n.h>

static const char *const detail_names[] = {"plot", "callers", "callees", NULL};

static void choose_tab(GSimpleAction *, GVariant *name, gpointer self) {
  sonde_profile_choose_tab(self, MAX(sonde_find_target(name, sonde_tab_names), 0));
}

static void hot_path(GSimpleAction *, GVariant *, gpointer self) {
  sonde_profile_follow_hot_path(self);
}

static void reshape(SondeProfilePage *self) {
  sonde_profile_forget_found(self);
  sonde_profile_show_tab(self);
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void zoom_in(GSimpleAction *, GVariant *, gpointer self) {
  sonde_outline_zoom_in(sonde_profile_get_outline(self), sonde_profile_get_selected(self));
  reshape(self);
}

static void zoom_out(GSimpleAction *, GVariant *, gpointer self) {
  sonde_outline_zoom_out(sonde_profile_get_outline(self));
  reshape(self);
}

static void flatten(GSimpleAction *, GVariant *, gpointer self) {
  SondeOutline *outline = sonde_profile_get_outline(self);
  if (sonde_outline_can_flatten(outline))
    sonde_outline_set_flattening(outline, sonde_outline_get_flattening(outline) + 1);
  reshape(self);
}

static void unflatten(GSimpleAction *, GVariant *, gpointer self) {
  SondeOutline *outline = sonde_profile_get_outline(self);
  sonde_outline_set_flattening(outline, sonde_outline_get_flattening(outline) - 1);
  sonde_outline_reveal(outline, sonde_profile_get_selected(self));
  reshape(self);
}

static void call_site(GSimpleAction *, GVariant *, gpointer self) {
  sonde_profile_show_call(self, TRUE);
}

static void callee(GSimpleAction *, GVariant *, gpointer self) {
  sonde_profile_show_call(self, FALSE);
}

static void find(GSimpleAction *, GVariant *, gpointer data) {
  SondeProfilePage *self = data;
  gtk_search_bar_set_search_mode(self->find_bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->find_entry));
}

static void find_next(GSimpleAction *, GVariant *step, gpointer self) {
  sonde_profile_step_found(self, g_variant_get_int32(step));
}

static void hide(GSimpleAction *, GVariant *what, gpointer data) {
  SondeProfilePage *self = data;
  int index =
      sonde_find_target(what, (const char *[]){"module", "self", "descendants", "both", NULL});
  const char *module =
      sonde_database_get_module(self->run->database, sonde_profile_get_row(self).scope->module);
  g_autofree char *name = index > 0 ? g_strdup(sonde_profile_get_row(self).scope->name)
                          : module  ? g_path_get_basename(module)
                                    : NULL;
  g_autofree char *pattern = name ? sonde_pattern_quote(name) : NULL;
  if (pattern && *pattern)
    sonde_add_filter(self->run, (SondeFilter){pattern, index <= 0, MAX(index, SONDE_HIDE_SELF)});
}

static void fold_system(GSimpleAction *, GVariant *folds, gpointer self) {
  sonde_run_set_folds_system(SONDE_PROFILE_PAGE(self)->run, g_variant_get_boolean(folds));
}

static void pop_up(GSimpleAction *, GVariant *name, gpointer data) {
  SondeProfilePage *self = data;
  GtkMenuButton *buttons[] = {self->filter_button, self->columns_button, self->metrics_button,
                              self->export_button, self->column_button};
  gtk_menu_button_popup(
      buttons[MAX(sonde_find_target(name, (const char *[]){"filters", "columns", "metrics",
                                                           "export", "plot", NULL}),
                  0)]);
}

static void edit_metric(GSimpleAction *, GVariant *name, gpointer self) {
  sonde_edit_formula(GTK_WINDOW(gtk_widget_get_root(self)), SONDE_PROFILE_PAGE(self)->run,
                     name ? g_variant_get_string(name, NULL) : NULL);
}

// A heading's column is one of the tree that shows.
static void change_columns(SondeProfilePage *self, GVariant *given,
                           void (*change)(SondeColumnChoice *, const SondeMetrics *, guint)) {
  const SondeMetrics *metrics = sonde_tree_get_sheet(sonde_profile_get_tree(self))->metrics;
  guint column = given ? g_variant_get_uint32(given) : sonde_profile_get_column(self);
  if (sonde_column_get_metric(column) < metrics->count &&
      sonde_column_get_statistic(column) < SONDE_N_STATISTICS)
    change(self->columns, metrics, column);
}

static void hide_column(GSimpleAction *, GVariant *column, gpointer self) {
  change_columns(self, column, sonde_column_choice_hide);
}

static void add_statistics(GSimpleAction *, GVariant *column, gpointer self) {
  change_columns(self, column, sonde_column_choice_add_statistics);
}

static void fit_columns(GSimpleAction *, GVariant *to_what, gpointer self) {
  sonde_tree_table_fit_columns(SONDE_PROFILE_PAGE(self)->table,
                               g_str_equal(g_variant_get_string(to_what, NULL), "headings"));
}

static void text_size(GSimpleAction *, GVariant *step, gpointer) {
  sonde_step_text_size(g_variant_get_int32(step));
}

static void choose_code(GSimpleAction *action, GVariant *name, gpointer data) {
  SondeProfilePage *self = data;
  g_simple_action_set_state(action, name);
  sonde_code_pane_show_tab(self->code, g_str_equal(g_variant_get_string(name, NULL), "assembly"));
  gtk_widget_grab_focus(GTK_WIDGET(self->code));
}

static void locate_source(GSimpleAction *, GVariant *, gpointer self) {
  sonde_code_pane_locate(SONDE_PROFILE_PAGE(self)->code);
}

static void choose_detail(GSimpleAction *action, GVariant *name, gpointer data) {
  SondeProfilePage *self = data;
  SondeDetailTab detail = MAX(sonde_find_target(name, detail_names), 0);
  if (detail == SONDE_DETAIL_PLOT && !gtk_widget_get_visible(self->plot_button))
    return;
  g_simple_action_set_state(action, name);
  if (detail == self->detail) {
    gtk_widget_grab_focus(gtk_stack_get_visible_child(self->details));
    return;
  }
  self->detail = detail;
  sonde_profile_update_panes(self, NULL);
}

static void choose_plot(GSimpleAction *action, GVariant *name, gpointer data) {
  SondeProfilePage *self = data;
  g_simple_action_set_state(action, name);
  self->plot_kind =
      MAX(sonde_find_target(name, (const char *[]){"by-rank", "sorted", "histogram", NULL}), 0);
  self->detail = SONDE_DETAIL_PLOT;
  sonde_profile_update_panes(self, NULL);
}

static void choose_across(GSimpleAction *action, GVariant *name, gpointer self) {
  g_simple_action_set_state(action, name);
  sonde_run_set_across(SONDE_PROFILE_PAGE(self)->run,
                       g_str_equal(g_variant_get_string(name, NULL), "threads"));
}

static void choose_column(GSimpleAction *, GVariant *column, gpointer data) {
  SondeProfilePage *self = data;
  self->column = g_variant_get_uint32(column) / 2 < self->metrics->count
                     ? g_variant_get_uint32(column)
                     : self->column;
  sonde_profile_update_menus(self);
  sonde_profile_show_tab(self);
}

static void export_table(GSimpleAction *, GVariant *extent, gpointer data) {
  SondeProfilePage *self = data;
  g_autoptr(GArray) columns = sonde_column_choice_list(
      self->columns, sonde_tree_get_sheet(sonde_profile_get_tree(self))->metrics);
  gboolean is_whole =
      g_str_equal(g_variant_get_string(extent, NULL), "whole") || self->tab == SONDE_TAB_FLAME;
  sonde_export_table(self, sonde_profile_get_outline(self), columns, is_whole,
                     sonde_tab_names[self->tab]);
}

static void write_folded(gpointer data, const SondeJob *job, FILE *stream, GError **) {
  const SondeSubject *subject = data;
  sonde_export_folded(subject->sheet, sonde_sheet_choose_additive(subject->sheet, subject->column),
                      job, stream);
}

static void export_folded(GSimpleAction *, GVariant *, gpointer data) {
  SondeProfilePage *self = data;
  SondeSubject subject =
      sonde_subject_new(sonde_profile_get_tree(self), 0, sonde_profile_get_column(self));
  sonde_export(self, self->run->database, "stacks.folded", write_folded,
               g_memdup2(&subject, sizeof subject), sonde_subject_free);
}

static void export_flame(GSimpleAction *, GVariant *format, gpointer self) {
  sonde_flame_view_export(SONDE_PROFILE_PAGE(self)->flame, g_variant_get_string(format, NULL));
}

static void export_plot(GSimpleAction *, GVariant *format, gpointer self) {
  sonde_plot_view_export(SONDE_PROFILE_PAGE(self)->plot, g_variant_get_string(format, NULL));
}

static void export_neighbours(GSimpleAction *, GVariant *, gpointer self) {
  sonde_neighbours_view_export(SONDE_PROFILE_PAGE(self)->neighbours);
}

static void export_code(GSimpleAction *, GVariant *, gpointer self) {
  sonde_code_pane_export(SONDE_PROFILE_PAGE(self)->code);
}

static const GActionEntry actions[] = {
    {"tab", choose_tab, "s", "'top-down'"},
    {"hot-path", hot_path},
    {"zoom-in", zoom_in},
    {"zoom-out", zoom_out},
    {"flatten", flatten},
    {"unflatten", unflatten},
    {"call-site", call_site},
    {"callee", callee},
    {"find", find},
    {"find-next", find_next, "i"},
    {"hide", hide, "s"},
    {"fold-system", NULL, NULL, "false", fold_system},
    {"pop-up", pop_up, "s"},
    {"new-metric", edit_metric},
    {"edit-metric", edit_metric, "s"},
    {"hide-column", hide_column, "u"},
    {"add-statistics", add_statistics, "u"},
    {"statistics", add_statistics},
    {"fit-columns", fit_columns, "s"},
    {"text-size", text_size, "i"},
    {"code", choose_code, "s", "'source'"},
    {"locate-source", locate_source},
    {"detail", choose_detail, "s", "'plot'"},
    {"plot", choose_plot, "s", "'by-rank'"},
    {"across", choose_across, "s", "'ranks'"},
    {"column", choose_column, "u", "uint32 0"},
    {"export-table", export_table, "s"},
    {"export-folded", export_folded},
    {"export-flame", export_flame, "s"},
    {"export-plot", export_plot, "s"},
    {"export-neighbours", export_neighbours},
    {"export-code", export_code},
};

void sonde_profile_add_actions(SondeProfilePage *self) {
  self->actions = sonde_add_actions(self, "profile", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_PROFILE);
  sonde_profile_update_actions(self);
}

void sonde_profile_update_actions(SondeProfilePage *self) {
  SondeOutline *outline = sonde_profile_get_outline(self);
  guint32 row = outline ? sonde_profile_get_selected(self) : 0;
  gboolean is_flame = self->tab == SONDE_TAB_FLAME,
           has_costs = outline && self->run->whole->n_metrics;
  gboolean has_units = has_costs && sonde_column_choice_has_spread(self->columns, self->run->sheet);
  // A first estimate must not end up in a file.
  gboolean is_final = outline && !sonde_run_is_computing(self->run) &&
                      sonde_tree_get_costs(sonde_profile_get_tree(self)) == self->run->sheet->costs;
  const struct {
    const char *name;
    gboolean is_enabled;
  } states[] = {
      {"zoom-in", row && row != sonde_outline_get_zoom(outline) &&
                      sonde_tree_has_children(sonde_profile_get_tree(self), row)},
      {"zoom-out", outline && sonde_outline_get_zoom(outline)},
      {"flatten", outline && !is_flame &&
                      (self->tab != SONDE_TAB_BOTTOM_UP || sonde_outline_get_zoom(outline))},
      {"unflatten", outline && sonde_outline_get_flattening(outline)},
      {"call-site", row && sonde_profile_get_row(self).site},
      {"callee", row && sonde_kind_is_function(sonde_profile_get_row(self).kind)},
      {"hide", row && sonde_profile_get_row(self).kind != SONDE_KIND_FILE},
      {"hide-column", has_costs},
      {"add-statistics", has_units},
      {"statistics", has_units},
      {"plot", has_units},
      {"across", has_units},
      {"export-table", is_final},
      {"export-folded", is_final && has_costs},
      {"export-flame", is_final && has_costs && is_flame},
      {"export-plot", is_final && has_units && self->detail == SONDE_DETAIL_PLOT},
      {"export-neighbours", is_final && self->detail != SONDE_DETAIL_PLOT},
      {"export-code", is_final && has_costs},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(states); i++)
    sonde_enable_action(self->actions, states[i].name, states[i].is_enabled);
  sonde_show_action_state(self->actions, "fold-system",
                          g_variant_new_boolean(self->run->folds_system));
  sonde_show_action_state(self->actions, "detail",
                          g_variant_new_string(detail_names[self->detail]));
}

void sonde_profile_update_menus(SondeProfilePage *self) {
  const SondeMetrics *metrics = self->metrics;
  g_autofree char *title = self->column / 2 < metrics->count
                               ? sonde_metrics_dup_column_title(metrics, self->column)
                               : g_strdup(_("Plot"));
  gtk_label_set_text(GTK_LABEL(gtk_menu_button_get_child(self->column_button)), title);
  sonde_show_action_state(self->actions, "column", g_variant_new_uint32(self->column));
  if (self->listed_metrics == metrics)
    return;
  self->listed_metrics = metrics;
  g_menu_remove_all(self->metrics_menu);
  g_menu_remove_all(self->column_menu);
  for (guint metric = metrics->n_measured; metric < metrics->count; metric++) {
    const SondeMetricInfo *info = &metrics->all[metric];
    g_autofree char *label = g_strdup_printf(
        info->fault.message ? _("Edit “%s” (No Values Here)…") : _("Edit “%s”…"), info->name);
    sonde_menu_add(self->metrics_menu, label, "profile.edit-metric",
                   g_variant_new_string(info->name));
  }
  g_autoptr(GArray) columns = sonde_metrics_list_columns(metrics, 0);
  for (const guint *column = (const guint *)columns->data;
       column < (const guint *)columns->data + columns->len; column++) {
    g_autofree char *label = sonde_metrics_dup_column_title(metrics, *column);
    if (sonde_metrics_is_worth_showing(metrics, *column))
      sonde_menu_add(self->column_menu, label, "profile.column", g_variant_new_uint32(*column));
  }
}
