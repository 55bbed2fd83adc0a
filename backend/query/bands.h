// Shares out the height of a timeline among its rows.
#pragma once

#include "scene.h"

// The lines of pixels that show one row.
typedef struct {
  guint row;
  int top, bottom;
  gboolean is_odd; // It does what hardly any other of its kind does at the time.
} SondeBand;

// SondeBand from the top. Where rows outnumber lines, a line shows the oddest of its rows if one
// stands out, and otherwise any. The oddest of all are a few lines high. `scale` is pixels to a
// point.
GArray *sonde_plan_bands(const SondeScene *scene, int height, int scale);

// The one at a line of pixels, or NULL.
const SondeBand *sonde_find_band(const GArray *bands, int y);
