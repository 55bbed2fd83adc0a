#include "selection-picker.h"

#include "query/scene.h"
#include "thread-list.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

struct _SondeSelectionPicker {
  GtkPopover parent_instance;
  GtkWidget *ranks, *threads, *time;
  GtkLabel *fault;
  GtkRange *least_activity;
  SondeThreadList *list;
  SondeRun *run;
  double *activity; // By profile. NULL until it is needed.
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(SondeSelectionPicker, sonde_selection_picker, GTK_TYPE_POPOVER)

static gboolean parse(SondeSelectionPicker *self, GtkWidget *entry, SondeSelection *selection,
                      GError **error) {
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
  gboolean is_empty = !text[strspn(text, " ")];
  if (entry == self->time) {
    selection->has_time = FALSE;
    return is_empty || sonde_selection_parse_time(selection, text, error);
  }
  SondeSet **set = entry == self->ranks ? &selection->ranks : &selection->threads;
  g_clear_pointer(set, sonde_set_free);
  return is_empty || (*set = sonde_set_parse(text, error));
}

// What is typed takes effect at once, unless it is wrong or leaves nothing.
static void on_typed(SondeSelectionPicker *self, GtkWidget *entry) {
  if (self->is_filling)
    return;
  g_auto(SondeSelection) selection = sonde_selection_copy(&self->run->selection);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) profiles = parse(self, entry, &selection, &error)
                                   ? sonde_selection_list_profiles(&selection, self->run->database)
                                   : NULL;
  const char *fault = error                         ? error->message
                      : !profiles || !profiles->len ? _("No thread of this run is in all of these")
                                                    : NULL;
  sonde_show_fault(entry, self->fault, fault);
  if (!fault)
    sonde_run_select(self->run, &selection);
}

static void on_activity_changed(SondeSelectionPicker *self) {
  if (self->is_filling)
    return;
  self->activity = self->activity ? self->activity : sonde_measure_activity(self->run->whole);
  double least = gtk_range_get_value(self->least_activity) / 100;
  g_autoptr(GArray) profiles = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 profile = 0; profile < self->run->whole->region.profiles->len; profile++)
    if (self->activity[profile] >= least)
      g_array_append_val(profiles, profile);
  sonde_run_select_profiles(self->run, profiles);
}

static void set_text(SondeSelectionPicker *self, GtkWidget *entry, char *given) {
  g_autofree char *text = given;
  gtk_editable_set_text(GTK_EDITABLE(entry), text ? text : "");
  sonde_show_fault(entry, self->fault, NULL);
}

static char *format_time(const SondeSelection *selection) {
  char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(from, sizeof from, "%.15g", (double)selection->from_ns / 1e9);
  g_ascii_formatd(to, sizeof to, "%.15g", (double)selection->to_ns / 1e9);
  return g_strconcat(from, ":", selection->to_ns < G_MAXINT64 ? to : "", NULL);
}

static void fill(SondeSelectionPicker *self) {
  const SondeSelection *selection = &self->run->selection;
  self->is_filling = TRUE;
  set_text(self, self->ranks, selection->ranks ? sonde_set_to_string(selection->ranks) : NULL);
  set_text(self, self->threads,
           selection->threads ? sonde_set_to_string(selection->threads) : NULL);
  set_text(self, self->time, selection->has_time ? format_time(selection) : NULL);
  if (!selection->hidden)
    gtk_range_set_value(self->least_activity, 0);
  self->is_filling = FALSE;
  sonde_thread_list_show(self->list, self->run);
}

static char *format_share(GtkScale *, double percent, gpointer) {
  return g_strdup_printf(_("%d%%"), (int)percent);
}

GtkWidget *sonde_selection_picker_new(SondeRun *run) {
  SondeSelectionPicker *self = g_object_new(SONDE_TYPE_SELECTION_PICKER, NULL);
  self->run = g_object_ref(run);
  gtk_widget_set_sensitive(self->time, sonde_database_has_trace(run->database));
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  g_object_unref(SONDE_SELECTION_PICKER(object)->run);
  g_free(SONDE_SELECTION_PICKER(object)->activity);
  G_OBJECT_CLASS(sonde_selection_picker_parent_class)->finalize(object);
}

static void sonde_selection_picker_class_init(SondeSelectionPickerClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  g_type_ensure(SONDE_TYPE_THREAD_LIST);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/selection-picker.ui");
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, ranks);
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, threads);
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, time);
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, fault);
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, least_activity);
  gtk_widget_class_bind_template_child(widget, SondeSelectionPicker, list);
}

static void sonde_selection_picker_init(SondeSelectionPicker *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_scale_set_format_value_func(GTK_SCALE(self->least_activity), format_share, NULL, NULL);
  g_signal_connect(self, "show", G_CALLBACK(fill), NULL);
  GtkWidget *entries[] = {self->ranks, self->threads, self->time};
  for (gsize i = 0; i < G_N_ELEMENTS(entries); i++) {
    sonde_follow(entries[i], "changed", on_typed, self);
    sonde_follow(entries[i], "activate", gtk_popover_popdown, self);
  }
  sonde_follow(self->least_activity, "value-changed", on_activity_changed, self);
}
