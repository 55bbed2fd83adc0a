// Paints a timeline straight into pixels. Each column shows what a thread did at one moment in it.
// Waiting is pale and hatched, and a gap has the background's colour.
#pragma once

#include "bands.h"

// Pixels are 0xffRRGGBB.
typedef struct {
  guint32 *pixels;
  int width, height;
  gsize stride; // In pixels.
  int scale;    // Pixels to a point.
  SondeColour background;
} SondeCanvas;

// `bands` holds the SondeBand for the canvas's height.
void sonde_paint_bands(const SondeScene *scene, const GArray *bands, const SondeCanvas *canvas);

// Stacks up, in each column, the share of the rows in sight that is in each colour. Of very many
// rows it takes a sample.
void sonde_paint_summary(const SondeScene *scene, const SondeCanvas *canvas);

// A bar for each band: how much of the time in sight its row worked in each of the commonest
// colours. The longest bar fills the canvas.
void sonde_paint_totals(const SondeScene *scene, const GArray *bands, const SondeCanvas *canvas);

// Fills what lies on the canvas of a rectangle, as work or as waiting.
void sonde_canvas_fill(const SondeCanvas *canvas, int left, int top, int right, int bottom,
                       SondeColour colour, gboolean is_waiting);
