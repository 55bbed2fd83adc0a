#include "activity-strip.h"

#include "commands.h"
#include "query/wording.h"
#include "toolkit.h"
#include "views/timeline/timeline.h"
#include "views/timeline/trace-canvas.h"

#include <glib/gi18n.h>
#include <math.h>

struct _SondeActivityStrip {
  GtkDrawingArea parent_instance;
  SondeTimeline *timeline; // One of its own, by state.
  SondeTraceCanvas canvas;
  gboolean is_dragging;
  double anchor_ns, moving_ns; // The ends of the range that is being dragged.
};

G_DEFINE_FINAL_TYPE(SondeActivityStrip, sonde_activity_strip, GTK_TYPE_DRAWING_AREA)

static SondeBox get_area(SondeActivityStrip *self) {
  return (SondeBox){0, 0, gtk_widget_get_width(GTK_WIDGET(self)),
                    gtk_widget_get_height(GTK_WIDGET(self))};
}

static double get_time_at(SondeActivityStrip *self, double x) {
  return sonde_time_at(&self->timeline->scene.viewport, get_area(self),
                       CLAMP(x, 0, get_area(self).width));
}

static void draw(GtkDrawingArea *widget, cairo_t *cairo, int, int, gpointer) {
  SondeActivityStrip *self = SONDE_ACTIVITY_STRIP(widget);
  const SondeScene *scene = &self->timeline->scene;
  const SondeSelection *selection = &self->timeline->run->selection;
  if (!scene->lens)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  sonde_trace_canvas_draw(&self->canvas, GTK_WIDGET(self), &ink, get_area(self),
                          (SondeTimelineOrder){SONDE_TIMELINE_SUMMARY, *scene});
  if (self->is_dragging)
    sonde_draw_time_selection(&ink, &scene->viewport, get_area(self), self->anchor_ns,
                              self->moving_ns);
  else if (selection->has_time)
    sonde_draw_time_selection(&ink, &scene->viewport, get_area(self), (double)selection->from_ns,
                              (double)selection->to_ns);
}

// A drag that begins on an end of the selection moves that end.
static void on_drag_begin(SondeActivityStrip *self, double x) {
  enum { GRIP_POINTS = 5 };
  const SondeSelection *selection = &self->timeline->run->selection;
  const double ends[] = {(double)selection->from_ns, (double)selection->to_ns};
  if (!self->timeline->scene.lens)
    return;
  self->anchor_ns = get_time_at(self, x);
  for (int i = 0; i < 2 && selection->has_time; i++)
    if (fabs(sonde_x_at(&self->timeline->scene.viewport, get_area(self), ends[i]) - x) <
        GRIP_POINTS)
      self->anchor_ns = ends[1 - i];
}

static void on_drag_update(SondeActivityStrip *self, double dx, double, GtkGestureDrag *gesture) {
  enum { CLICK_POINTS = 3 };
  double x;
  if (!self->timeline->scene.lens || !gtk_gesture_drag_get_start_point(gesture, &x, NULL))
    return;
  self->is_dragging |= fabs(dx) >= CLICK_POINTS;
  self->moving_ns = get_time_at(self, x + dx);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag_end(SondeActivityStrip *self) {
  if (self->is_dragging)
    sonde_run_select_time(self->timeline->run, self->anchor_ns, self->moving_ns);
  self->is_dragging = FALSE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean query_tooltip(GtkWidget *widget, int x, int, gboolean, GtkTooltip *tooltip) {
  SondeActivityStrip *self = SONDE_ACTIVITY_STRIP(widget);
  const SondeLens *lens = self->timeline->scene.lens;
  if (!lens || self->is_dragging)
    return FALSE;
  g_autofree char *moment =
      sonde_format_moment(get_time_at(self, x), self->timeline->scene.viewport.to_ns / 500);
  g_autofree char *advice = g_strdup_printf(_("%s. Drag to profile a part of the run."), moment),
                  *escaped = g_markup_escape_text(advice, -1);
  g_autoptr(GString) markup = g_string_append_c(g_string_new(escaped), '\n');
  for (SondeActivity activity = SONDE_ACTIVITY_COMPUTING; activity < SONDE_N_ACTIVITIES;
       activity++) {
    g_autofree char *label = sonde_lens_dup_label(lens, activity, 0);
    g_autofree char *item = g_markup_printf_escaped(
        "<span color='#%06x'>■</span>\u00a0%s  ", sonde_lens_get_key_colour(lens, activity), label);
    g_string_append(markup, item);
  }
  gtk_tooltip_set_markup(tooltip, markup->str);
  return TRUE;
}

// The trees come first.
static gboolean wake(gpointer timeline) {
  sonde_timeline_set_awake(timeline, TRUE);
  return G_SOURCE_REMOVE;
}

void sonde_activity_strip_show(SondeActivityStrip *self, SondeRun *run) {
  self->timeline = sonde_timeline_new(run);
  sonde_timeline_make_plain(self->timeline);
  g_idle_add_full(G_PRIORITY_LOW, wake, g_object_ref(self->timeline), g_object_unref);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "col-resize");
  gpointer drag = sonde_attach(self, gtk_gesture_drag_new());
  sonde_follow(drag, "drag-begin", on_drag_begin, self);
  sonde_follow(drag, "drag-update", on_drag_update, self);
  sonde_follow(drag, "drag-end", on_drag_end, self);
  sonde_follow(self->timeline, "changed", gtk_widget_queue_draw, self);
  sonde_follow(run, "request-changed", gtk_widget_queue_draw, self);
}

static void finalize(GObject *object) {
  sonde_trace_canvas_clear(&SONDE_ACTIVITY_STRIP(object)->canvas);
  g_clear_object(&SONDE_ACTIVITY_STRIP(object)->timeline);
  G_OBJECT_CLASS(sonde_activity_strip_parent_class)->finalize(object);
}

static void sonde_activity_strip_class_init(SondeActivityStripClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
}

static void sonde_activity_strip_init(SondeActivityStrip *) {}
