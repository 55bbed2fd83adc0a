#include "trace-canvas.h"

#include <math.h>

typedef struct {
  SondeTraceCanvas *canvas;
  SondeTimelineOrder order;
  SondeTimelineImage *image;
} Painting;

static void paint(gpointer data, const SondeJob *) {
  Painting *painting = data;
  painting->image = sonde_timeline_image_new(&painting->order);
}

static void on_painted(gpointer widget, gpointer data) {
  Painting *painting = data;
  g_clear_pointer(&painting->canvas->image, sonde_timeline_image_free);
  painting->canvas->image = g_steal_pointer(&painting->image);
  gtk_widget_queue_draw(widget);
}

static void free_painting(gpointer data) {
  Painting *painting = data;
  sonde_scene_clear(&painting->order.scene);
  g_clear_pointer(&painting->image, sonde_timeline_image_free);
  g_free(painting);
}

static gboolean is_same(const SondeTimelineOrder *a, const SondeTimelineOrder *b) {
  return a->kind == b->kind && a->scene.lens == b->scene.lens && a->scene.rows == b->scene.rows &&
         sonde_viewport_equal(&a->scene.viewport, &b->scene.viewport) && a->row == b->row &&
         a->width == b->width && a->height == b->height && a->scale == b->scale &&
         a->background == b->background;
}

void sonde_trace_canvas_draw(SondeTraceCanvas *self, GtkWidget *widget, const SondeInk *ink,
                             SondeBox area, SondeTimelineOrder order) {
  static const SondeWorkType type = {paint, on_painted, free_painting, .is_never_stale = TRUE};
  order.width = (int)area.width;
  order.height = (int)area.height;
  order.scale = gtk_widget_get_scale_factor(widget);
  order.background = ink->background;
  if (!is_same(&order, &self->ordered)) {
    Painting painting = {self, order};
    painting.order.scene = sonde_scene_copy(&order.scene);
    sonde_scene_clear(&self->ordered.scene);
    self->ordered = order;
    self->ordered.scene = sonde_scene_copy(&order.scene);
    sonde_work_start(&self->work, widget, &type, g_memdup2(&painting, sizeof painting));
  }
  if (self->image && self->image->order.kind == order.kind)
    sonde_timeline_image_draw(self->image, ink, area, &order.scene.viewport);
}

void sonde_trace_canvas_clear(SondeTraceCanvas *self) {
  sonde_work_cancel(&self->work);
  sonde_scene_clear(&self->ordered.scene);
  g_clear_pointer(&self->image, sonde_timeline_image_free);
}

void sonde_draw_time_selection(const SondeInk *ink, const SondeViewport *viewport, SondeBox area,
                               double from_ns, double to_ns) {
  double edges[] = {sonde_x_at(viewport, area, fmin(from_ns, to_ns)),
                    sonde_x_at(viewport, area, fmax(from_ns, to_ns))};
  double right = area.x + area.width;
  for (int i = 0; i < 2; i++) {
    double x = round(CLAMP(edges[i], area.x, right));
    sonde_ink_fill(ink, (SondeBox){i ? x : area.x, area.y, i ? right - x : x - area.x, area.height},
                   ink->background, 0.68);
    if (edges[i] >= area.x && edges[i] <= right)
      sonde_ink_fill(ink, (SondeBox){x - 1, area.y, 2, area.height}, SONDE_ACCENT_COLOUR, 1);
  }
}
