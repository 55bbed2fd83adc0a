// The axes around a timeline.
#pragma once

#include "timeline-image.h"

enum { SONDE_TIME_AXIS_POINTS = 24, SONDE_ROW_AXIS_POINTS = 68 };

// What is left of `box` for the rows, within the time axis, the rows' names and their totals.
// A few rows do not take it all.
SondeBox sonde_place_rows(SondeBox box, const SondeViewport *viewport);

// Both draw outside `area`, which is what the times or the viewport fill.
void sonde_draw_time_axis(const SondeInk *ink, SondeBox area, double from_ns, double to_ns,
                          gboolean is_below);

// Names as many rows as fit, and always those that `image` marks as odd. That may be NULL.
void sonde_draw_row_axis(const SondeInk *ink, SondeBox area, const SondeScene *scene,
                         const SondeTimelineImage *image);
