#include "mini-map.h"

#include "commands.h"
#include "toolkit.h"
#include "trace-canvas.h"

#include <math.h>

struct _SondeMiniMap {
  GtkDrawingArea parent_instance;
  SondeTimeline *timeline;
  SondeTraceCanvas canvas;
};

G_DEFINE_FINAL_TYPE(SondeMiniMap, sonde_mini_map, GTK_TYPE_DRAWING_AREA)

static void draw(GtkDrawingArea *widget, cairo_t *cairo, int width, int height, gpointer) {
  enum { LEAST_SIDE = 3 };
  SondeMiniMap *self = SONDE_MINI_MAP(widget);
  if (!self->timeline->scene.lens)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  SondeScene whole = self->timeline->scene;
  SondeViewport seen = whole.viewport;
  whole.viewport = sonde_scene_get_home(&whole);
  sonde_trace_canvas_draw(&self->canvas, GTK_WIDGET(self), &ink, (SondeBox){0, 0, width, height},
                          (SondeTimelineOrder){SONDE_TIMELINE_ROWS, whole});
  double across = width / whole.viewport.to_ns, down = height / whole.viewport.end_row;
  SondeBox frame = {round(seen.from_ns * across), round(seen.first_row * down),
                    fmax(round((seen.to_ns - seen.from_ns) * across), LEAST_SIDE),
                    fmax(round((seen.end_row - seen.first_row) * down), LEAST_SIDE)};
  cairo_set_fill_rule(cairo, CAIRO_FILL_RULE_EVEN_ODD);
  cairo_rectangle(cairo, frame.x, frame.y, frame.width, frame.height);
  sonde_ink_fill(&ink, (SondeBox){0, 0, width, height}, ink.background, 0.6);
  cairo_rectangle(cairo, frame.x + 1, frame.y + 1, frame.width - 2, frame.height - 2);
  sonde_ink_use(&ink, ink.foreground, 1);
  cairo_stroke(cairo);
}

static void on_drag_update(SondeMiniMap *self, double dx, double dy, GtkGestureDrag *gesture) {
  double x, y;
  if (!self->timeline->scene.lens || !gtk_gesture_drag_get_start_point(gesture, &x, &y))
    return;
  SondeViewport home = sonde_scene_get_home(&self->timeline->scene),
                seen = self->timeline->scene.viewport;
  double ns = (x + dx) / gtk_widget_get_width(GTK_WIDGET(self)) * home.to_ns,
         row = (y + dy) / gtk_widget_get_height(GTK_WIDGET(self)) * home.end_row;
  sonde_timeline_pan(self->timeline, (ns - seen.from_ns) / (seen.to_ns - seen.from_ns) - 0.5,
                     (row - seen.first_row) / (seen.end_row - seen.first_row) - 0.5);
}

static void on_drag_begin(SondeMiniMap *self, double, double, GtkGestureDrag *gesture) {
  if (self->timeline->scene.lens)
    sonde_timeline_remember(self->timeline);
  on_drag_update(self, 0, 0, gesture);
}

void sonde_mini_map_show(SondeMiniMap *self, SondeTimeline *timeline) {
  self->timeline = g_object_ref(timeline);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gpointer drag = sonde_attach(self, gtk_gesture_drag_new());
  sonde_follow(drag, "drag-begin", on_drag_begin, self);
  sonde_follow(drag, "drag-update", on_drag_update, self);
  sonde_follow(timeline, "changed", gtk_widget_queue_draw, self);
  sonde_follow(timeline, "moved", gtk_widget_queue_draw, self);
}

static void finalize(GObject *object) {
  sonde_trace_canvas_clear(&SONDE_MINI_MAP(object)->canvas);
  g_clear_object(&SONDE_MINI_MAP(object)->timeline);
  G_OBJECT_CLASS(sonde_mini_map_parent_class)->finalize(object);
}

static void sonde_mini_map_class_init(SondeMiniMapClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void sonde_mini_map_init(SondeMiniMap *) {}
