#include "timeline-private.h"

#include "colour-editor.h"
#include "position-list.h"
#include "query/wording.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(SondeTimelinePage, sonde_timeline_page, ADW_TYPE_BIN)

static void on_depth_typed(SondeTimelinePage *self) {
  guint depth = gtk_spin_button_get_value_as_int(self->depth);
  if (depth != self->timeline->focus.depth)
    sonde_timeline_set_depth(self->timeline, depth);
}

static void on_changed(SondeTimelinePage *self) {
  enum { NAME_ROOM = 30 };
  const SondeTimeline *timeline = self->timeline;
  const SondeLens *lens = timeline->scene.lens;
  gtk_adjustment_configure(gtk_spin_button_get_adjustment(self->depth), lens->focus.depth, 0,
                           MAX(lens->deepest, lens->focus.depth), 1, 5, 0);
  g_autofree char *name =
      sonde_scope_dup_label(&lens->tree->scopes[lens->focus.highlight], NAME_ROOM);
  gtk_label_set_text(self->highlight_name, name);
  gtk_widget_set_visible(self->highlight_chip, lens->focus.highlight != 0);
  g_autofree char *idle = g_strdup_printf(
      ngettext("Show %u Idle Thread", "Show %u Idle Threads", timeline->n_idle), timeline->n_idle);
  gtk_button_set_label(GTK_BUTTON(self->idle_button), idle);
  gtk_widget_set_visible(self->idle_button, timeline->n_idle > 0);
  sonde_timeline_page_update_actions(self);
}

static void list_orders(SondeTimelinePage *self) {
  const SondeMetrics *metrics = self->timeline->run->sheet->metrics;
  g_menu_remove_all(self->order_menu);
  sonde_menu_add(self->order_menu, _("Rank and Thread"), "timeline.order",
                 g_variant_new_string(""));
  for (guint metric = 0; metric < metrics->count; metric++)
    if (!metrics->all[metric].fault.message)
      sonde_menu_add(self->order_menu, metrics->all[metric].name, "timeline.order",
                     g_variant_new_string(metrics->all[metric].name));
}

static void on_mapped(SondeTimelinePage *self) {
  list_orders(self);
  sonde_timeline_set_awake(self->timeline, TRUE);
  sonde_run_start_indexing(self->timeline->run);
}

static void on_unmapped(SondeTimelinePage *self) {
  sonde_timeline_set_awake(self->timeline, FALSE);
}

static void set_popover(SondeTimelinePage *self, GtkMenuButton *button, GtkWidget *popover) {
  gtk_menu_button_set_popover(button, popover);
  sonde_follow(popover, "closed", gtk_widget_grab_focus, self);
}

GtkWidget *sonde_timeline_page_new(SondeRun *run) {
  g_autoptr(GError) error = NULL;
  if (!sonde_require_trace(run->database, &error)) {
    const char *advice =
        sonde_database_get_facts(run->database)
            ? _("The program ended before its first sample. Record it with a larger input.")
            : _("This database says what its program cost, but not when. Record the program with "
                "Sonde, or with “hpcrun -t”.");
    return g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", "sonde-timeline-symbolic", "title",
                        _("No Trace"), "description", advice, NULL);
  }
  SondeTimelinePage *self = g_object_new(SONDE_TYPE_TIMELINE_PAGE, NULL);
  self->timeline = sonde_timeline_new(run);
  self->lower_kind = SONDE_TIMELINE_DEPTHS;
  sonde_timeline_view_show(self->rows, self->timeline, SONDE_TIMELINE_ROWS);
  sonde_timeline_view_show(self->lower, self->timeline, self->lower_kind);
  sonde_tracks_view_show(self->tracks, self->timeline);
  sonde_mini_map_show(self->map, self->timeline);
  set_popover(self, self->positions_button, sonde_position_list_new(self->timeline));
  set_popover(self, self->colours_button, sonde_colour_editor_new(run));
  sonde_timeline_page_add_actions(self);
  sonde_timeline_page_set_up_panes(self);
  sonde_follow(self->depth, "value-changed", on_depth_typed, self);
  sonde_follow(self->timeline, "changed", on_changed, self);
  sonde_follow(self->timeline, "moved", sonde_timeline_page_update_actions, self);
  sonde_follow(self->timeline, "cursor-moved", sonde_timeline_page_update_actions, self);
  sonde_follow(run, "request-changed", sonde_timeline_page_update_actions, self);
  g_signal_connect(self, "map", G_CALLBACK(on_mapped), NULL);
  g_signal_connect(self, "unmap", G_CALLBACK(on_unmapped), NULL);
  return GTK_WIDGET(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, GTK_WIDGET(SONDE_TIMELINE_PAGE(widget)->rows));
}

static void finalize(GObject *object) {
  SondeTimelinePage *self = SONDE_TIMELINE_PAGE(object);
  g_clear_handle_id(&self->measure_timer, g_source_remove);
  g_clear_pointer(&self->frames, g_array_unref);
  g_clear_pointer(&self->measured, g_array_unref);
  g_object_unref(self->timeline);
  G_OBJECT_CLASS(sonde_timeline_page_parent_class)->finalize(object);
}

static void sonde_timeline_page_class_init(SondeTimelinePageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  g_type_ensure(SONDE_TYPE_MINI_MAP);
  g_type_ensure(SONDE_TYPE_TIMELINE_VIEW);
  g_type_ensure(SONDE_TYPE_TRACKS_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/timeline-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, rows);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, lower);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, tracks);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, map);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, depth);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, highlight_chip);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, idle_button);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, highlight_name);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, stack_place);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, region_place);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, stack);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, shares);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, positions_button);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, colours_button);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, options_button);
  gtk_widget_class_bind_template_child(widget, SondeTimelinePage, order_menu);
}

static void sonde_timeline_page_init(SondeTimelinePage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
