#include "event-picker.h"

#include "record/events/events.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

typedef struct {
  GArray *events;
  char *obstacle;
} Catalogue;

struct _SondeEventPicker {
  GtkPopover parent_instance;
  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *remark;
  gboolean has_asked;
  Catalogue *catalogue; // NULL until the events have been tried.
};

G_DEFINE_FINAL_TYPE(SondeEventPicker, sonde_event_picker, GTK_TYPE_POPOVER)

static guint picked_signal;

static void free_catalogue(gpointer data) {
  Catalogue *catalogue = data;
  g_array_unref(catalogue->events);
  g_free(catalogue->obstacle);
  g_free(catalogue);
}

// The title has no limit of lines, as GTK 4.8 would mismeasure one narrower than an ellipsis.
static GtkWidget *new_row(const SondeEventInfo *event) {
  GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                "subtitle-lines", 1, NULL);
  g_object_set(row, "title", event->name, "subtitle", event->description, "tooltip-text",
               event->description, NULL);
  return row;
}

static void on_search_changed(SondeEventPicker *self) {
  enum { MOST_ROWS = 60 }; // A processor can have thousands of native events.
  if (!self->catalogue)
    return;
  sonde_list_clear(self->list);
  guint n_found = 0;
  for (guint i = 0; i < self->catalogue->events->len; i++) {
    const SondeEventInfo *event = &g_array_index(self->catalogue->events, SondeEventInfo, i);
    g_autofree char *words = g_strjoin(" ", event->name, event->description, NULL);
    if (g_str_match_string(gtk_editable_get_text(self->search), words, TRUE) &&
        n_found++ < MOST_ROWS)
      gtk_list_box_append(self->list, new_row(event));
  }
  const char *remark = n_found > MOST_ROWS ? _("There are more. Type to narrow them down")
                       : n_found           ? self->catalogue->obstacle
                                           : _("No event of this machine matches");
  gtk_label_set_text(self->remark, remark ? remark : "");
  gtk_widget_set_visible(GTK_WIDGET(self->remark), remark != NULL);
}

static void on_row_activated(SondeEventPicker *self, AdwPreferencesRow *row) {
  g_signal_emit(self, picked_signal, 0, adw_preferences_row_get_title(row));
  gtk_popover_popdown(GTK_POPOVER(self));
}

static void on_search_activated(SondeEventPicker *self) {
  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->list, 0);
  if (first)
    on_row_activated(self, ADW_PREFERENCES_ROW(first));
}

static void try_events(GTask *task, gpointer, gpointer, GCancellable *) {
  G_LOCK_DEFINE_STATIC(papi);
  Catalogue *catalogue = g_new0(Catalogue, 1);
  G_LOCK(papi);
  catalogue->events = sonde_events_list(&catalogue->obstacle);
  G_UNLOCK(papi);
  g_task_return_pointer(task, catalogue, free_catalogue);
}

static void on_tried(GObject *object, GAsyncResult *result, gpointer) {
  SondeEventPicker *self = SONDE_EVENT_PICKER(object);
  self->catalogue = g_task_propagate_pointer(G_TASK(result), NULL);
  if (gtk_widget_get_root(GTK_WIDGET(self)))
    on_search_changed(self);
}

static void map(GtkWidget *widget) {
  SondeEventPicker *self = SONDE_EVENT_PICKER(widget);
  GTK_WIDGET_CLASS(sonde_event_picker_parent_class)->map(widget);
  gtk_editable_set_text(self->search, "");
  if (self->has_asked)
    return;
  self->has_asked = TRUE;
  gtk_label_set_text(self->remark, _("Trying this machine’s events…"));
  g_autoptr(GTask) task = g_task_new(self, NULL, on_tried, NULL);
  g_task_run_in_thread(task, try_events);
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_EVENT_PICKER(object)->catalogue, free_catalogue);
  G_OBJECT_CLASS(sonde_event_picker_parent_class)->finalize(object);
}

static void sonde_event_picker_class_init(SondeEventPickerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->map = map;
  picked_signal = g_signal_new("picked", SONDE_TYPE_EVENT_PICKER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/event-picker.ui");
  gtk_widget_class_bind_template_child(widget, SondeEventPicker, search);
  gtk_widget_class_bind_template_child(widget, SondeEventPicker, list);
  gtk_widget_class_bind_template_child(widget, SondeEventPicker, remark);
  gtk_widget_class_bind_template_callback(widget, on_search_changed);
  gtk_widget_class_bind_template_callback(widget, on_search_activated);
  gtk_widget_class_bind_template_callback(widget, on_row_activated);
  gtk_widget_class_bind_template_callback(widget, gtk_popover_popdown);
}

static void sonde_event_picker_init(SondeEventPicker *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
