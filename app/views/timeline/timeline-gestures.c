// What the pointer does in a timeline view.
#include "timeline-view-private.h"

#include "commands.h"

#include <math.h>

static double get_time_at(SondeTimelineView *self, double x) {
  SondeBox area = sonde_timeline_view_get_area(self);
  return sonde_time_at(&self->timeline->scene.viewport, area,
                       CLAMP(x, area.x, area.x + area.width));
}

static void zoom_about(SondeTimelineView *self, SondePoint place, double time_factor,
                       double row_factor) {
  sonde_timeline_zoom(self->timeline, time_factor,
                      self->kind == SONDE_TIMELINE_ROWS ? row_factor : 1,
                      get_time_at(self, place.x), sonde_timeline_view_get_row_at(self, place.y));
}

static void on_motion(SondeTimelineView *self, double x, double y) {
  self->pointer = (SondePoint){x, y};
}

// The wheel zooms in time, or over the rows' names or with Ctrl in rows. With Shift it scrolls the
// rows.
static gboolean on_scroll(SondeTimelineView *self, double sideways, double steps,
                          GtkEventControllerScroll *wheel) {
  enum { PAUSE_US = 600000, POINTS_PER_STEP = 25 };
  if (!sonde_timeline_view_is_ready(self))
    return FALSE;
  if (g_get_monotonic_time() - self->last_wheel_us > PAUSE_US)
    sonde_timeline_remember(self->timeline);
  self->last_wheel_us = g_get_monotonic_time();
  double unit =
      gtk_event_controller_scroll_get_unit(wheel) == GDK_SCROLL_UNIT_WHEEL ? 1 : POINTS_PER_STEP;
  GdkModifierType keys = gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(wheel));
  double factor = pow(1.3, steps / unit);
  if (fabs(sideways) > fabs(steps) || keys & GDK_SHIFT_MASK)
    sonde_timeline_pan(self->timeline, 0.1 * sideways / unit, 0.1 * steps / unit);
  else if (keys & GDK_CONTROL_MASK || self->pointer.x < sonde_timeline_view_get_area(self).x)
    zoom_about(self, self->pointer, 1, factor);
  else
    zoom_about(self, self->pointer, factor, 1);
  return TRUE;
}

static void on_pinch_begin(SondeTimelineView *self) {
  self->last_pinch = 1;
  self->is_dragging = FALSE;
  if (sonde_timeline_view_is_ready(self))
    sonde_timeline_remember(self->timeline);
}

static void on_pinch(SondeTimelineView *self, double scale, GtkGesture *gesture) {
  SondePoint middle = self->pointer;
  gtk_gesture_get_bounding_box_center(gesture, &middle.x, &middle.y);
  if (!sonde_timeline_view_is_ready(self) || !(scale > 0))
    return;
  zoom_about(self, middle, self->last_pinch / scale, self->last_pinch / scale);
  self->last_pinch = scale;
}

static void on_drag_begin(SondeTimelineView *self, double x, double y, GtkGestureSingle *gesture) {
  self->start = self->end = (SondePoint){x, y};
  if (!sonde_timeline_view_is_ready(self))
    return;
  gtk_widget_grab_focus(gtk_widget_get_ancestor(GTK_WIDGET(self), ADW_TYPE_BIN));
  GdkModifierType keys =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
  SondeBox area = sonde_timeline_view_get_area(self);
  gboolean pans = gtk_gesture_single_get_current_button(gesture) != GDK_BUTTON_PRIMARY ||
                  x < area.x || y < area.y;
  self->drag_tool = pans                      ? SONDE_TOOL_PAN
                    : keys & GDK_CONTROL_MASK ? SONDE_TOOL_ZOOM
                    : keys & GDK_SHIFT_MASK   ? SONDE_TOOL_SELECT
                                              : self->tool;
  self->takes_rows = self->kind == SONDE_TIMELINE_ROWS &&
                     (self->drag_tool != SONDE_TOOL_SELECT || keys & GDK_SHIFT_MASK);
  self->start_viewport = self->timeline->scene.viewport;
}

static void on_drag_update(SondeTimelineView *self, double dx, double dy) {
  enum { CLICK_POINTS = 4 };
  if (!sonde_timeline_view_is_ready(self) || (!self->is_dragging && hypot(dx, dy) < CLICK_POINTS))
    return;
  if (!self->is_dragging && self->drag_tool != SONDE_TOOL_SELECT)
    sonde_timeline_remember(self->timeline);
  self->is_dragging = TRUE;
  self->end = (SondePoint){self->start.x + dx, self->start.y + dy};
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (self->drag_tool != SONDE_TOOL_PAN)
    return;
  SondeViewport from = self->start_viewport;
  SondeBox area = sonde_timeline_view_get_area(self);
  double ns = dx / area.width * (from.to_ns - from.from_ns);
  double rows = self->takes_rows ? dy / area.height * (from.end_row - from.first_row) : 0;
  sonde_timeline_move(self->timeline, (SondeViewport){from.from_ns - ns, from.to_ns - ns,
                                                      from.first_row - rows, from.end_row - rows});
}

static void click(SondeTimelineView *self) {
  SondeBox area = sonde_timeline_view_get_area(self);
  sonde_timeline_set_cursor(self->timeline, sonde_timeline_view_pick_row(self, self->start.y),
                            self->start.x < area.x
                                ? self->timeline->cursor_ns
                                : sonde_timeline_view_pick_time(self, self->start.x));
  if (self->kind == SONDE_TIMELINE_DEPTHS)
    sonde_timeline_set_depth(self->timeline, sonde_timeline_view_get_depth_at(self, self->start.y));
}

// A drag that stays about level means all the rows in sight.
static SondeViewport get_dragged(SondeTimelineView *self) {
  enum { LEVEL_POINTS = 12 };
  SondeViewport dragged = self->timeline->scene.viewport;
  dragged.from_ns = get_time_at(self, fmin(self->start.x, self->end.x));
  dragged.to_ns = get_time_at(self, fmax(self->start.x, self->end.x));
  if (self->takes_rows &&
      (self->drag_tool == SONDE_TOOL_SELECT || fabs(self->end.y - self->start.y) > LEVEL_POINTS)) {
    dragged.first_row =
        floor(sonde_timeline_view_get_row_at(self, fmin(self->start.y, self->end.y)));
    dragged.end_row =
        floor(sonde_timeline_view_get_row_at(self, fmax(self->start.y, self->end.y))) + 1;
    dragged.end_row = fmin(dragged.end_row, ceil(self->timeline->scene.viewport.end_row));
  }
  return dragged;
}

static void on_drag_end(SondeTimelineView *self) {
  gboolean was_dragging = self->is_dragging;
  self->is_dragging = FALSE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (!sonde_timeline_view_is_ready(self))
    return;
  SondeScene dragged = {self->timeline->scene.lens, self->timeline->scene.rows, get_dragged(self)};
  if (!was_dragging) {
    click(self);
  } else if (self->drag_tool == SONDE_TOOL_ZOOM &&
             dragged.viewport.from_ns < dragged.viewport.to_ns) {
    sonde_timeline_move(self->timeline, dragged.viewport);
  } else if (self->drag_tool == SONDE_TOOL_SELECT) {
    g_autoptr(GArray) profiles = sonde_scene_list_profiles(&dragged);
    if (self->takes_rows && profiles->len)
      sonde_run_select_profiles(self->timeline->run, profiles);
    sonde_run_select_time(self->timeline->run, dragged.viewport.from_ns, dragged.viewport.to_ns);
  }
}

void sonde_timeline_view_add_gestures(SondeTimelineView *self) {
  gpointer drag = sonde_attach(self, gtk_gesture_drag_new()),
           pinch = sonde_attach(self, gtk_gesture_zoom_new());
  gpointer motion = sonde_attach(self, gtk_event_controller_motion_new());
  gtk_gesture_single_set_button(drag, 0);
  sonde_follow(drag, "drag-begin", on_drag_begin, self);
  sonde_follow(drag, "drag-update", on_drag_update, self);
  sonde_follow(drag, "drag-end", on_drag_end, self);
  sonde_follow(pinch, "begin", on_pinch_begin, self);
  sonde_follow(pinch, "scale-changed", on_pinch, self);
  sonde_follow(motion, "enter", on_motion, self);
  sonde_follow(motion, "motion", on_motion, self);
  sonde_follow(
      sonde_attach(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
      "scroll", on_scroll, self);
}
