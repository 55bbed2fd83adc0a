#include "position-list.h"

#include "query/positions.h"
#include "query/wording.h"
#include "views/list-rows.h"

#include <glib/gi18n.h>

struct _SondePositionList {
  GtkPopover parent_instance;
  GtkListBox *list;
  GtkWidget *list_scroller, *name;
  GtkLabel *fault;
  SondeTimeline *timeline;
  GArray *positions;
};

G_DEFINE_FINAL_TYPE(SondePositionList, sonde_position_list, GTK_TYPE_POPOVER)

static void fill(SondePositionList *self);

static void on_remove(SondePositionList *self, GtkWidget *button) {
  g_autoptr(GError) error = NULL;
  sonde_position_remove(
      self->timeline->run->database,
      g_array_index(self->positions, SondePosition, sonde_list_find_row(button)).name, &error);
  gtk_widget_grab_focus(self->name);
  fill(self);
  sonde_show_fault(self->name, self->fault, error ? error->message : NULL);
}

static void fill(SondePositionList *self) {
  const SondeViewport *seen = &self->timeline->scene.viewport;
  g_autofree char *range = sonde_format_time_range(seen->from_ns, seen->to_ns);
  gtk_editable_set_text(GTK_EDITABLE(self->name), range);
  gtk_editable_select_region(GTK_EDITABLE(self->name), 0, -1);
  sonde_show_fault(self->name, self->fault, NULL);
  g_clear_pointer(&self->positions, g_array_unref);
  self->positions = sonde_positions_load(self->timeline->run->database);
  gtk_widget_set_visible(self->list_scroller, self->positions->len > 0);
  sonde_list_clear(self->list);
  for (guint i = 0; i < self->positions->len; i++) {
    GtkBox *row = sonde_list_add_row(self->list);
    sonde_row_add_label(row, g_array_index(self->positions, SondePosition, i).name);
    sonde_follow(sonde_row_add_button(row, "user-trash-symbolic", _("Remove")), "clicked",
                 on_remove, self);
  }
}

static void on_save(SondePositionList *self) {
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->name))));
  g_autoptr(GError) error = NULL;
  if (!*name || !self->timeline->scene.lens)
    return;
  if (sonde_position_save(
          self->timeline->run->database,
          &(SondePosition){name, self->timeline->scene.viewport, self->timeline->focus.depth},
          &error))
    gtk_popover_popdown(GTK_POPOVER(self));
  else
    sonde_show_fault(self->name, self->fault, error->message);
}

static void on_row_activated(SondePositionList *self, GtkListBoxRow *row) {
  const SondePosition *position =
      &g_array_index(self->positions, SondePosition, gtk_list_box_row_get_index(row));
  if (!self->timeline->scene.lens)
    return;
  sonde_timeline_remember(self->timeline);
  sonde_timeline_move(self->timeline, position->viewport);
  sonde_timeline_set_depth(self->timeline, position->depth);
  gtk_popover_popdown(GTK_POPOVER(self));
}

GtkWidget *sonde_position_list_new(SondeTimeline *timeline) {
  SondePositionList *self = g_object_new(SONDE_TYPE_POSITION_LIST, NULL);
  self->timeline = g_object_ref(timeline);
  return GTK_WIDGET(self);
}

static void finalize(GObject *object) {
  g_object_unref(SONDE_POSITION_LIST(object)->timeline);
  g_clear_pointer(&SONDE_POSITION_LIST(object)->positions, g_array_unref);
  G_OBJECT_CLASS(sonde_position_list_parent_class)->finalize(object);
}

static void sonde_position_list_class_init(SondePositionListClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/position-list.ui");
  gtk_widget_class_bind_template_child(widget, SondePositionList, list);
  gtk_widget_class_bind_template_child(widget, SondePositionList, list_scroller);
  gtk_widget_class_bind_template_child(widget, SondePositionList, name);
  gtk_widget_class_bind_template_child(widget, SondePositionList, fault);
  gtk_widget_class_bind_template_callback(widget, on_save);
}

static void sonde_position_list_init(SondePositionList *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect(self, "show", G_CALLBACK(fill), NULL);
  sonde_follow(self->list, "row-activated", on_row_activated, self);
}
