#include "chart-view.h"

#include "commands.h"
#include "run.h"
#include "toolkit.h"

#include <glib/gi18n.h>
#include <math.h>

enum { MARGIN = 12, LINE = 18 };

struct _SondeChartView {
  GtkDrawingArea parent_instance;
  const SondeChartType *type;
  SondeChart chart;
  double pointer_x, pointer_y;
  SondeChart before_drag;
  gboolean has_dragged;
};

G_DEFINE_FINAL_TYPE(SondeChartView, sonde_chart_view, GTK_TYPE_DRAWING_AREA)

static guint activated_signal;

static char *describe(const SondeChart *chart) {
  GString *text = g_string_new(NULL);
  for (guint column = 0; chart->lit >= 0 && column < chart->listing->n_columns; column++) {
    g_autofree char *value = sonde_listing_format(chart->listing, chart->lit, column);
    if (*value && chart->listing->columns[column].label)
      g_string_append_printf(text, "%s%s %s", text->len ? "  ·  " : "",
                             _(chart->listing->columns[column].label), value);
  }
  return g_string_free(text, FALSE);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer) {
  SondeChartView *self = SONDE_CHART_VIEW(area);
  if (!self->type)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  self->chart.box = (SondeBox){MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN - LINE};
  self->type->draw(&ink, &self->chart);
  g_autofree char *foot = describe(&self->chart);
  sonde_ink_write(&ink, foot,
                  (SondeBox){MARGIN, height - MARGIN / 2.0 - LINE, width - 2 * MARGIN, LINE}, 0.5,
                  ink.foreground);
}

static void light(SondeChartView *self, int row) {
  if (row == self->chart.lit)
    return;
  self->chart.lit = row;
  g_autofree char *text = describe(&self->chart);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                 -1);
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), row < 0 ? NULL : "pointer");
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void move(SondeChartView *self, double first_from, double first_to, double side) {
  SondeChart *chart = &self->chart;
  chart->side = side;
  chart->first_from = CLAMP(first_from, 0, chart->n_ranks - side);
  chart->first_to = CLAMP(first_to, 0, chart->n_ranks - side);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

// The place, in shares of the square, stays where it is.
static void zoom_at(SondeChartView *self, double factor, double across, double down) {
  const SondeChart *chart = &self->chart;
  double side = fmin(fmax(chart->side * factor, 2), chart->n_ranks);
  move(self, chart->first_from + down * (chart->side - side),
       chart->first_to + across * (chart->side - side), side);
}

void sonde_chart_view_zoom(SondeChartView *self, int steps) {
  zoom_at(self, steps ? pow(0.5, steps) : INFINITY, 0.5, 0.5);
}

void sonde_chart_view_show(SondeChartView *self, const SondeChartType *type, SondeChart chart) {
  const SondeChart last = self->chart;
  self->type = type;
  self->chart = chart;
  self->chart.lit = -1;
  self->chart.box = last.box;
  move(self, last.first_from, last.first_to,
       last.n_ranks == chart.n_ranks ? last.side : chart.n_ranks);
}

static void on_motion(SondeChartView *self, double x, double y) {
  self->pointer_x = x;
  self->pointer_y = y;
  light(self, self->type ? self->type->find(&self->chart, x, y) : -1);
}

static void on_leave(SondeChartView *self) {
  light(self, -1);
}

static gboolean on_scroll(SondeChartView *self, double, double steps,
                          GtkEventController *controller) {
  if (!(self->chart.n_ranks > 0) ||
      !(gtk_event_controller_get_current_event_state(controller) & GDK_CONTROL_MASK))
    return FALSE;
  SondeBox square = sonde_matrix_get_square(&self->chart);
  zoom_at(self, pow(1.4, steps), (self->pointer_x - square.x) / square.width,
          (self->pointer_y - square.y) / square.height);
  return TRUE;
}

static void on_drag_begin(SondeChartView *self, double x, double y) {
  self->before_drag = self->chart;
  self->has_dragged = FALSE;
  on_motion(self, x, y);
}

static void on_drag_update(SondeChartView *self, double x, double y) {
  const SondeChart *before = &self->before_drag;
  double per_point = before->side / sonde_matrix_get_square(before).width;
  self->has_dragged |= gtk_drag_check_threshold(GTK_WIDGET(self), 0, 0, (int)x, (int)y);
  if (self->has_dragged)
    move(self, before->first_from - y * per_point, before->first_to - x * per_point, before->side);
}

static void activate(SondeChartView *self) {
  if (self->chart.lit >= 0)
    g_signal_emit(self, activated_signal, 0, (guint)self->chart.lit);
}

static void on_drag_end(SondeChartView *self) {
  if (!self->has_dragged)
    activate(self);
}

static gboolean on_key(SondeChartView *self, guint key) {
  int count = self->type ? (int)self->chart.listing->rows->len : 0;
  if (!count)
    return FALSE;
  if (key == GDK_KEY_Right || key == GDK_KEY_Left)
    light(self, key == GDK_KEY_Right ? (self->chart.lit + 1) % count
                                     : (MAX(self->chart.lit, 0) + count - 1) % count);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    activate(self);
  else
    return FALSE;
  return TRUE;
}

static void sonde_chart_view_class_init(SondeChartViewClass *class) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(class), "chart");
  activated_signal = g_signal_new("activated", SONDE_TYPE_CHART_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void sonde_chart_view_init(SondeChartView *self) {
  self->chart.lit = -1;
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gpointer motion = sonde_attach(self, gtk_event_controller_motion_new()),
           drag = sonde_attach(self, gtk_gesture_drag_new());
  sonde_follow(motion, "motion", on_motion, self);
  sonde_follow(motion, "leave", on_leave, self);
  sonde_follow(drag, "drag-begin", on_drag_begin, self);
  sonde_follow(drag, "drag-update", on_drag_update, self);
  sonde_follow(drag, "drag-end", on_drag_end, self);
  sonde_follow(
      sonde_attach(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
      "scroll", on_scroll, self);
  sonde_follow(sonde_attach(self, gtk_event_controller_key_new()), "key-pressed", on_key, self);
}
