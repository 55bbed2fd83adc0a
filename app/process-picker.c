#include "process-picker.h"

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

static void add_figure(GtkWidget *row, const char *text, int width_chars, gboolean is_dim) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 1.0f, "width-chars", width_chars, NULL);
  gtk_widget_set_css_classes(label, (const char *[]){"numeric", is_dim ? "dim-label" : NULL, NULL});
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), label);
}

static GtkWidget *new_row(const SondeProcessInfo *process) {
  enum { MOST_CHARACTERS = 400 };
  g_autofree char *command = g_utf8_substring(
      process->command, 0, MIN(g_utf8_strlen(process->command, -1), MOST_CHARACTERS));
  g_autofree char *load = g_strdup_printf(_("%.0f%% CPU"), process->load * 100);
  g_autofree char *pid = g_strdup_printf("%d", process->pid);
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                "title-lines", 1, "subtitle-lines", 1, NULL);
  g_object_set(row, "title", process->name, "subtitle", g_strdelimit(command, "\n\t", ' '),
               "tooltip-text", command, NULL);
  if (process->load > 0)
    add_figure(row, load, -1, FALSE);
  add_figure(row, pid, 7, TRUE);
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
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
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
