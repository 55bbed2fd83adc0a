#include "filter-editor.h"

#include "query/pattern.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

struct _SondeFilterEditor {
  GtkPopover parent_instance;
  GtkListBox *list;
  GtkWidget *list_scroller, *pattern;
  GtkDropDown *subject, *hiding;
  GtkLabel *fault;
  SondeRun *run;
};

G_DEFINE_FINAL_TYPE(SondeFilterEditor, sonde_filter_editor, GTK_TYPE_POPOVER)

void sonde_add_filter(SondeRun *run, SondeFilter filter) {
  GArray *filters = sonde_filters_copy(run->filters);
  for (guint i = filters->len; i-- > 0;) {
    const SondeFilter *other = &g_array_index(filters, SondeFilter, i);
    if (g_str_equal(other->pattern, filter.pattern) && other->is_by_module == filter.is_by_module)
      g_array_remove_index(filters, i);
  }
  filter.pattern = g_strstrip(g_strdup(filter.pattern));
  sonde_run_set_filters(run, g_array_append_val(filters, filter));
}

static void fill(SondeFilterEditor *self);

static void on_toggled(SondeFilterEditor *self, GtkCheckButton *check) {
  GArray *filters = sonde_filters_copy(self->run->filters);
  SondeFilter *filter = &g_array_index(filters, SondeFilter, sonde_list_find_row(check));
  filter->is_off = !gtk_check_button_get_active(check);
  sonde_run_set_filters(self->run, filters);
}

static void on_remove(SondeFilterEditor *self, GtkWidget *button) {
  sonde_run_set_filters(self->run, g_array_remove_index(sonde_filters_copy(self->run->filters),
                                                        sonde_list_find_row(button)));
  gtk_widget_grab_focus(self->pattern);
  fill(self);
}

static void fill(SondeFilterEditor *self) {
  sonde_list_clear(self->list);
  gtk_widget_set_visible(self->list_scroller, self->run->filters->len > 0);
  for (guint i = 0; i < self->run->filters->len; i++) {
    const SondeFilter *filter = &g_array_index(self->run->filters, SondeFilter, i);
    GtkBox *row = sonde_list_add_row(self->list);
    GtkWidget *check = g_object_new(GTK_TYPE_CHECK_BUTTON, "active", !filter->is_off,
                                    "tooltip-text", _("Use This Filter"), NULL);
    g_autofree char *text =
        g_strdup_printf(filter->is_by_module ? _("Module %s") : "%s", filter->pattern);
    gtk_widget_set_focusable(gtk_widget_get_parent(GTK_WIDGET(row)), FALSE);
    gtk_box_append(row, check);
    sonde_follow(check, "toggled", on_toggled, self);
    sonde_row_add_label(row, text);
    sonde_row_add_note(
        row, gtk_string_list_get_string(GTK_STRING_LIST(gtk_drop_down_get_model(self->hiding)),
                                        filter->hiding - SONDE_HIDE_SELF));
    sonde_follow(sonde_row_add_button(row, "user-trash-symbolic", _("Remove")), "clicked",
                 on_remove, self);
  }
}

static gboolean check_pattern(SondeFilterEditor *self) {
  const char *text = gtk_editable_get_text(GTK_EDITABLE(self->pattern));
  g_autoptr(GError) error = NULL;
  g_autoptr(GRegex) pattern = sonde_pattern_compile(text, SONDE_MATCH_NAME, &error);
  sonde_show_fault(self->pattern, self->fault, error && *text ? error->message : NULL);
  return pattern != NULL;
}

static void on_add(SondeFilterEditor *self) {
  if (!check_pattern(self))
    return;
  sonde_add_filter(self->run,
                   (SondeFilter){(char *)gtk_editable_get_text(GTK_EDITABLE(self->pattern)),
                                 gtk_drop_down_get_selected(self->subject) == 1,
                                 SONDE_HIDE_SELF + gtk_drop_down_get_selected(self->hiding)});
  gtk_editable_set_text(GTK_EDITABLE(self->pattern), "");
  fill(self);
}

static void on_mapped(SondeFilterEditor *self) {
  gtk_widget_grab_focus(self->pattern);
}

GtkWidget *sonde_filter_editor_new(SondeRun *run) {
  SondeFilterEditor *self = g_object_new(SONDE_TYPE_FILTER_EDITOR, NULL);
  self->run = g_object_ref(run);
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  g_object_unref(SONDE_FILTER_EDITOR(object)->run);
  G_OBJECT_CLASS(sonde_filter_editor_parent_class)->finalize(object);
}

static void sonde_filter_editor_class_init(SondeFilterEditorClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/filter-editor.ui");
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, list);
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, list_scroller);
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, pattern);
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, subject);
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, hiding);
  gtk_widget_class_bind_template_child(widget, SondeFilterEditor, fault);
  gtk_widget_class_bind_template_callback(widget, on_add);
}

static void sonde_filter_editor_init(SondeFilterEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect(self, "show", G_CALLBACK(fill), NULL);
  g_signal_connect_after(self, "map", G_CALLBACK(on_mapped), NULL);
  sonde_follow(self->pattern, "changed", check_pattern, self);
}
