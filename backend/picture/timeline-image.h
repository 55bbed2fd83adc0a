// A timeline's pixels, made on any thread, and the names to write on them.
#pragma once

#include "message-arrows.h"
#include "query/raster.h"

// The bars of the rows' totals lie to the right of the rows.
enum { SONDE_TOTALS_POINTS = 72, SONDE_TOTALS_GAP = 10 };

typedef enum {
  SONDE_TIMELINE_ROWS,
  SONDE_TIMELINE_SUMMARY,
  SONDE_TIMELINE_DEPTHS, // Of one row.
} SondeTimelineKind;

typedef struct {
  SondeTimelineKind kind;
  SondeScene scene;
  guint row;
  int width, height, scale; // In points, and pixels to a point.
  SondeColour background;
  gboolean has_names; // And with rows, their totals.
} SondeTimelineOrder;

typedef struct {
  SondeTimelineOrder order;
  cairo_surface_t *surface, *totals;
  GArray *bands;       // SondeBand, in pixels. Only of rows.
  double level_points; // Only of depths.
  GArray *names;
  SondeArrows *arrows; // Only of rows with names, and it may be NULL.
} SondeTimelineImage;

SondeTimelineImage *sonde_timeline_image_new(const SondeTimelineOrder *order);
void sonde_timeline_image_free(SondeTimelineImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTimelineImage, sonde_timeline_image_free)

// Into `box`, as it would look through `viewport`. Through any but its own it is stretched, and has
// no names.
void sonde_timeline_image_draw(const SondeTimelineImage *image, const SondeInk *ink, SondeBox box,
                               const SondeViewport *viewport);
