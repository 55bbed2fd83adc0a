#include "formula-editor.h"

#include "formula-entry.h"
#include "query/tree.h"
#include "query/wording.h"

#include <glib/gi18n.h>

struct _SondeFormulaEditor {
  AdwWindow parent_instance;
  GtkEditable *name, *unit;
  SondeFormulaEntry *formula;
  GtkDropDown *format;
  GtkCheckButton *for_all_runs;
  GtkWidget *save_button, *delete_button, *presets_title;
  GtkFlowBox *presets;
  GtkGrid *preview;

  SondeRun *run;
  char *old_name;
  GPtrArray *preset_list;
  SondeTree *functions; // For the preview. NULL until it is made.
  SondeWork making;
};

G_DEFINE_FINAL_TYPE(SondeFormulaEditor, sonde_formula_editor, ADW_TYPE_WINDOW)

enum { PREVIEW_ROWS = 5 };

// It borrows from the fields. The name is NULL until there is one.
static SondeDefinition get_definition(SondeFormulaEditor *self) {
  const char *name = gtk_editable_get_text(self->name);
  return (SondeDefinition){
      (char *)(name[strspn(name, " ")] ? name : NULL),
      (char *)gtk_editable_get_text(sonde_formula_entry_get_editable(self->formula)),
      (char *)gtk_editable_get_text(self->unit), gtk_drop_down_get_selected(self->format),
      gtk_check_button_get_active(self->for_all_runs)};
}

static void set_definition(SondeFormulaEditor *self, const SondeDefinition *definition) {
  gtk_editable_set_text(self->name, definition->name);
  gtk_editable_set_text(self->unit, definition->unit);
  gtk_drop_down_set_selected(self->format, definition->format);
  gtk_editable_set_text(sonde_formula_entry_get_editable(self->formula), definition->formula);
  gtk_editable_set_position(sonde_formula_entry_get_editable(self->formula), -1);
}

static char *make_free_name(SondeFormulaEditor *self) {
  for (guint number = 1;; number++) {
    g_autofree char *name = g_strdup_printf(_("Metric %u"), number);
    if (sonde_metrics_find(self->run->sheet->metrics, name) < 0)
      return g_steal_pointer(&name);
  }
}

static void set_cell(SondeFormulaEditor *self, int x, int y, char *given) {
  g_autofree char *text = given;
  GtkWidget *label = gtk_grid_get_child_at(self->preview, x, y);
  if (!label) {
    label = g_object_new(GTK_TYPE_LABEL, "xalign", x ? 1.0 : 0.0, "hexpand", x == 0, "width-chars",
                         13, "max-width-chars", 13, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                         "single-line-mode", TRUE, NULL);
    gtk_widget_add_css_class(label, y ? "numeric" : "dim-label");
    gtk_grid_attach(self->preview, label, x, y, 1, 1);
  }
  gtk_label_set_text(GTK_LABEL(label), text ? text : "");
}

// The total, and then the dearest functions.
static void show_preview(SondeFormulaEditor *self, SondeMetrics *metrics, const char *name) {
  enum { NAME_ROOM = 40 };
  if (!self->functions)
    return;
  SondeTree *tree = self->functions;
  g_autoptr(SondeSheet) sheet =
      sonde_sheet_new(sonde_tree_get_sheet(tree)->costs, metrics, SONDE_ACROSS_RANKS);
  sonde_tree_set_sheet(tree, sheet);
  set_cell(self, 0, 0, g_strdup(_("Preview")));
  for (int y = 1; y <= PREVIEW_ROWS && y <= (int)sonde_tree_count_children(tree, 0) + 1; y++) {
    guint32 row = y > 1 ? sonde_tree_get_child(tree, 0, y - 2) : 0;
    set_cell(self, 0, y,
             row ? sonde_scope_dup_label(sonde_tree_get_row(tree, row).scope, NAME_ROOM)
                 : g_strdup(_("Total")));
    for (SondeSide side = 0; side <= SONDE_EXCLUSIVE; side++) {
      guint column = metrics ? sonde_column(sonde_metrics_find(metrics, name), side) : 0;
      gboolean is_shown = metrics && sonde_metrics_is_worth_showing(metrics, column);
      set_cell(self, 1 + (int)side, 0,
               is_shown ? sonde_metrics_dup_column_title(metrics, column) : NULL);
      set_cell(self, 1 + (int)side, y,
               is_shown ? sonde_sheet_format(sheet, column, sonde_tree_get_value(tree, row, column))
                        : NULL);
    }
  }
}

static void update(SondeFormulaEditor *self) {
  if (!self->run)
    return;
  SondeDefinition definition = get_definition(self);
  g_autofree char *name = definition.name =
      definition.name ? g_strstrip(g_strdup(definition.name)) : make_free_name(self);
  g_auto(SondeFault) fault = {0};
  g_autoptr(SondeMetrics) metrics =
      sonde_metrics_change(self->run->sheet->metrics, self->old_name, &definition, &fault);
  sonde_formula_entry_show_fault(self->formula, metrics || !*definition.formula ? NULL : &fault);
  gtk_widget_set_sensitive(self->save_button, metrics != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->unit), definition.format == SONDE_FORMAT_UNIT);
  show_preview(self, metrics, name);
}

static void apply(SondeFormulaEditor *self, const SondeDefinition *definition) {
  g_auto(SondeFault) fault = {0};
  if (sonde_run_change_metric(self->run, self->old_name, definition, &fault))
    gtk_window_close(GTK_WINDOW(self));
  else
    sonde_formula_entry_show_fault(self->formula, &fault);
}

static void on_save(SondeFormulaEditor *self) {
  SondeDefinition definition = get_definition(self);
  g_autofree char *free_name = make_free_name(self);
  definition.name = definition.name ? definition.name : free_name;
  apply(self, &definition);
}

// GTK would first show the button pressed for a quarter of a second.
static void save_at_once(GtkWidget *widget, const char *, GVariant *) {
  if (gtk_widget_is_sensitive(SONDE_FORMULA_EDITOR(widget)->save_button))
    on_save(SONDE_FORMULA_EDITOR(widget));
}

static void on_delete(SondeFormulaEditor *self) {
  apply(self, NULL);
}

static void on_preset(SondeFormulaEditor *self, GtkWidget *button) {
  set_definition(self, self->preset_list->pdata[gtk_flow_box_child_get_index(
                           GTK_FLOW_BOX_CHILD(gtk_widget_get_parent(button)))]);
}

static void add_presets(SondeFormulaEditor *self) {
  self->preset_list =
      self->old_name ? sonde_definitions_new() : sonde_list_presets(self->run->database);
  for (guint i = 0; i < self->preset_list->len; i++) {
    const SondeDefinition *preset = self->preset_list->pdata[i];
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", preset->name, "tooltip-text", preset->formula, NULL);
    sonde_follow(button, "clicked", on_preset, self);
    gtk_flow_box_insert(self->presets, button, -1);
    gtk_widget_set_focusable(gtk_widget_get_parent(button), FALSE);
  }
  gtk_widget_set_visible(GTK_WIDGET(self->presets), self->preset_list->len > 0);
  gtk_widget_set_visible(self->presets_title, self->preset_list->len > 0);
}

static void list_functions(gpointer tree, const SondeJob *) {
  if (sonde_tree_count_children(*(SondeTree **)tree, 0))
    sonde_tree_get_child(*(SondeTree **)tree, 0, 0);
}

static void on_listed(gpointer self, gpointer tree) {
  SONDE_FORMULA_EDITOR(self)->functions = g_steal_pointer((SondeTree **)tree);
  update(self);
}

static void free_tree(gpointer tree) {
  g_clear_pointer((SondeTree **)tree, sonde_tree_free);
  g_free(tree);
}

void sonde_edit_formula(GtkWindow *parent, SondeRun *run, const char *name) {
  static const SondeWorkType type = {list_functions, on_listed, free_tree};
  SondeFormulaEditor *self = g_object_new(SONDE_TYPE_FORMULA_EDITOR, "transient-for", parent, NULL);
  int metric = name ? sonde_metrics_find(run->sheet->metrics, name) : -1;
  const SondeDefinition *old = metric < 0 ? NULL : run->sheet->metrics->all[metric].definition;
  self->old_name = old ? g_strdup(name) : NULL;
  sonde_formula_entry_set_metrics(self->formula, run->sheet->metrics, self->old_name);
  if (old) {
    set_definition(self, old);
    gtk_check_button_set_active(self->for_all_runs, old->is_for_all_runs);
    gtk_window_set_title(GTK_WINDOW(self), _("Edit Derived Metric"));
    gtk_button_set_label(GTK_BUTTON(self->save_button), _("_Save"));
  }
  gtk_widget_set_visible(self->delete_button, old != NULL);
  self->run = g_object_ref(run);
  add_presets(self);
  update(self);
  SondeTree *tree = sonde_tree_new(run->sheet, SONDE_VIEW_FUNCTIONS);
  sonde_work_start(&self->making, self, &type, g_memdup2(&tree, sizeof tree));
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(
      GTK_WIDGET(old ? sonde_formula_entry_get_editable(self->formula) : self->name));
}

static void dispose(GObject *object) {
  SondeFormulaEditor *self = SONDE_FORMULA_EDITOR(object);
  sonde_work_cancel(&self->making);
  g_clear_object(&self->run);
  g_clear_pointer(&self->old_name, g_free);
  g_clear_pointer(&self->preset_list, g_ptr_array_unref);
  g_clear_pointer(&self->functions, sonde_tree_free);
  G_OBJECT_CLASS(sonde_formula_editor_parent_class)->dispose(object);
}

static void sonde_formula_editor_class_init(SondeFormulaEditorClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(SONDE_TYPE_FORMULA_ENTRY);
  gtk_widget_class_install_action(widget, "default.activate", NULL, save_at_once);
  gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/formula-editor.ui");
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, name);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, unit);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, formula);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, format);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, for_all_runs);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, save_button);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, delete_button);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, presets_title);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, presets);
  gtk_widget_class_bind_template_child(widget, SondeFormulaEditor, preview);
  gtk_widget_class_bind_template_callback(widget, on_save);
  gtk_widget_class_bind_template_callback(widget, on_delete);
  gtk_widget_class_bind_template_callback(widget, update);
}

static void sonde_formula_editor_init(SondeFormulaEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sonde_follow(sonde_formula_entry_get_editable(self->formula), "changed", update, self);
}
