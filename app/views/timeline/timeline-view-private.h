// Shared by the timeline view's drawing and its gestures.
#pragma once

#include "timeline-view.h"

typedef struct {
  double x, y;
} SondePoint;

struct _SondeTimelineView {
  GtkDrawingArea parent_instance;
  SondeTimeline *timeline;
  SondeTimelineKind kind;
  SondeTraceCanvas canvas;
  SondeTool tool;

  SondePoint pointer;
  gint64 last_wheel_us;
  double last_pinch;
  // A drag, once it is too long for a click.
  gboolean is_dragging, takes_rows;
  SondeTool drag_tool;
  SondePoint start, end;
  SondeViewport start_viewport;
};

static inline gboolean sonde_timeline_view_is_ready(SondeTimelineView *self) {
  return self->timeline && self->timeline->scene.lens && self->timeline->scene.rows->len;
}

// What the viewport fills.
SondeBox sonde_timeline_view_get_area(SondeTimelineView *self);

// With its fraction. Outside the view of rows it is the cursor's.
double sonde_timeline_view_get_row_at(SondeTimelineView *self, double y);

// The row that is drawn there, which may stand for several.
guint sonde_timeline_view_pick_row(SondeTimelineView *self, double y);

// The moment that the column of pixels there shows.
double sonde_timeline_view_pick_time(SondeTimelineView *self, double x);

// In the view of depths.
guint sonde_timeline_view_get_depth_at(SondeTimelineView *self, double y);

void sonde_timeline_view_add_gestures(SondeTimelineView *self);
