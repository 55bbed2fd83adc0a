#include "process-picker.h"

#include "views/list-rows.h"
#include "work.h"

#include <glib/gi18n.h>

struct _SondeProcessPicker {
  AdwWindow parent_instance;
  GtkEditable *search;
  GtkStack *states;
  GtkListBox *list;
  GtkAdjustment *scroll;
  GtkWidget *remark;
  SondeWork work;
  GArray *processes; // NULL until they have been listed.
};

G_DEFINE_FINAL_TYPE(SondeProcessPicker, sonde_process_picker, ADW_TYPE_WINDOW)

static guint picked_signal;

static GtkLabel *add_label(GtkWidget *box, const char *text, const char *classes) {
  g_auto(GStrv) names = g_strsplit(classes, " ", -1);
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0f, "css-classes", names, NULL);
  gtk_box_append(GTK_BOX(box), label);
  return GTK_LABEL(label);
}

// AdwActionRow's labels wrap, and then GTK 4.8 mismeasures a name that is narrower than an
// ellipsis.
static GtkWidget *new_row(const SondeProcessInfo *process) {
  enum { MOST_CHARACTERS = 400 };
  g_autofree char *command = g_utf8_substring(
      process->command, 0, MIN(g_utf8_strlen(process->command, -1), MOST_CHARACTERS));
  g_autofree char *load = g_strdup_printf(_("%.0f%% CPU"), process->load * 100);
  g_autofree char *pid = g_strdup_printf("%d", process->pid);
  GtkWidget *line = g_object_new(GTK_TYPE_BOX, "spacing", 6, "margin-start", 12, "margin-end", 12,
                                 "margin-top", 8, "margin-bottom", 8, NULL);
  GtkWidget *names = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                  3, "hexpand", TRUE, NULL);
  gtk_box_append(GTK_BOX(line), names);
  gtk_label_set_ellipsize(add_label(names, process->name, "title"), PANGO_ELLIPSIZE_END);
  gtk_label_set_ellipsize(add_label(names, g_strdelimit(command, "\n\t", ' '), "subtitle"),
                          PANGO_ELLIPSIZE_END);
  if (process->load > 0)
    add_label(line, load, "numeric");
  g_object_set(add_label(line, pid, "numeric dim-label"), "xalign", 1.0f, "width-chars", 7, NULL);
  GtkWidget *row =
      g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", line, "tooltip-text", command, NULL);
  g_object_set_data(G_OBJECT(row), "process", (gpointer)process);
  return row;
}

// Each word of the search must be somewhere in the name, the command or the number.
static gboolean matches(const SondeProcessInfo *process, char **words) {
  g_autofree char *text =
      g_strdup_printf("%s %s %d", process->name, process->command, process->pid);
  g_autofree char *folded = g_utf8_casefold(text, -1);
  for (; *words; words++)
    if (!strstr(folded, *words))
      return FALSE;
  return TRUE;
}

static void show_processes(SondeProcessPicker *self) {
  enum { MOST_ROWS = 100 };
  if (!self->processes)
    return;
  sonde_list_clear(self->list);
  g_autofree char *search = g_utf8_casefold(gtk_editable_get_text(self->search), -1);
  g_auto(GStrv) words = g_strsplit(g_strstrip(search), " ", -1);
  gint64 typed_pid = g_ascii_strtoll(search, NULL, 10);
  guint n_found = 0;
  for (guint i = 0; i < self->processes->len; i++) {
    const SondeProcessInfo *process = &g_array_index(self->processes, SondeProcessInfo, i);
    gboolean is_typed = process->pid == typed_pid;
    if (matches(process, words) && (n_found++ < MOST_ROWS || is_typed))
      gtk_list_box_insert(self->list, new_row(process), is_typed ? 0 : -1);
  }
  gtk_adjustment_set_value(self->scroll, 0);
  gtk_widget_set_visible(self->remark, n_found > MOST_ROWS);
  gtk_stack_set_visible_child_name(self->states, n_found ? "list" : "empty");
}

static void list_processes(gpointer data, const SondeJob *) {
  *(GArray **)data = sonde_process_list_new();
}

static void take_processes(gpointer owner, gpointer data) {
  SondeProcessPicker *self = owner;
  GArray *earlier = self->processes; // The rows point into it until they are replaced.
  self->processes = g_array_ref(*(GArray **)data);
  show_processes(self);
  g_clear_pointer(&earlier, g_array_unref);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void free_processes(gpointer data) {
  g_clear_pointer((GArray **)data, g_array_unref);
  g_free(data);
}

static void refresh(GtkWidget *widget, const char *, GVariant *) {
  static const SondeWorkType listing = {list_processes, take_processes, free_processes};
  sonde_work_start(&SONDE_PROCESS_PICKER(widget)->work, widget, &listing, g_new0(GArray *, 1));
}

static void on_row_activated(SondeProcessPicker *self, GObject *row) {
  g_signal_emit(self, picked_signal, 0, g_object_get_data(row, "process"));
  gtk_window_close(GTK_WINDOW(self));
}

static void on_search_activated(SondeProcessPicker *self) {
  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->list, 0);
  if (first)
    on_row_activated(self, G_OBJECT(first));
}

SondeProcessPicker *sonde_process_picker_new(GtkWindow *parent) {
  return g_object_new(SONDE_TYPE_PROCESS_PICKER, "transient-for", parent, NULL);
}

static void dispose(GObject *object) {
  sonde_work_cancel(&SONDE_PROCESS_PICKER(object)->work);
  G_OBJECT_CLASS(sonde_process_picker_parent_class)->dispose(object);
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_PROCESS_PICKER(object)->processes, g_array_unref);
  G_OBJECT_CLASS(sonde_process_picker_parent_class)->finalize(object);
}

static void sonde_process_picker_class_init(SondeProcessPickerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  picked_signal = g_signal_new("picked", SONDE_TYPE_PROCESS_PICKER, G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  gtk_widget_class_install_action(widget, "picker.refresh", NULL, refresh);
  gtk_widget_class_add_binding_action(widget, GDK_KEY_F5, 0, "picker.refresh", NULL);
  gtk_widget_class_add_binding_action(widget, GDK_KEY_r, GDK_CONTROL_MASK, "picker.refresh", NULL);
  gtk_widget_class_add_binding_action(widget, GDK_KEY_Escape, 0, "window.close", NULL);

  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/process-picker.ui");
  gtk_widget_class_bind_template_child(widget, SondeProcessPicker, search);
  gtk_widget_class_bind_template_child(widget, SondeProcessPicker, states);
  gtk_widget_class_bind_template_child(widget, SondeProcessPicker, list);
  gtk_widget_class_bind_template_child(widget, SondeProcessPicker, scroll);
  gtk_widget_class_bind_template_child(widget, SondeProcessPicker, remark);
  gtk_widget_class_bind_template_callback(widget, show_processes);
  gtk_widget_class_bind_template_callback(widget, on_search_activated);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, gtk_window_close);
}

static void sonde_process_picker_init(SondeProcessPicker *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_search_entry_set_key_capture_widget(GTK_SEARCH_ENTRY(self->search), GTK_WIDGET(self->list));
  refresh(GTK_WIDGET(self), NULL, NULL);
}
