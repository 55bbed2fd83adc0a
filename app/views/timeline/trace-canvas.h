// Keeps one of a widget's timeline images. Drawing shows the last one at once, stretched to fit,
// and has a sharp one made on another thread.
#pragma once

#include "picture/timeline-image.h"
#include "work.h"

#include <gtk/gtk.h>

// It lies inside its widget, and is all zero at first.
typedef struct {
  SondeTimelineImage *image;
  SondeTimelineOrder ordered; // The latest.
  SondeWork work;
} SondeTraceCanvas;

// Of `order`, the kind, the scene, the row and `has_names` count. `area` lies on whole points.
void sonde_trace_canvas_draw(SondeTraceCanvas *canvas, GtkWidget *widget, const SondeInk *ink,
                             SondeBox area, SondeTimelineOrder order);
void sonde_trace_canvas_clear(SondeTraceCanvas *canvas);

// Between time and x, in an area that the viewport fills.
static inline double sonde_time_at(const SondeViewport *viewport, SondeBox area, double x) {
  return viewport->from_ns + (x - area.x) / area.width * (viewport->to_ns - viewport->from_ns);
}

static inline double sonde_x_at(const SondeViewport *viewport, SondeBox area, double ns) {
  return area.x + (ns - viewport->from_ns) / (viewport->to_ns - viewport->from_ns) * area.width;
}

// Fades all of the area but what lies between two times, and marks those.
void sonde_draw_time_selection(const SondeInk *ink, const SondeViewport *viewport, SondeBox area,
                               double from_ns, double to_ns);
