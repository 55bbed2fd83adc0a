// What every picture is drawn with: a Cairo context, two colours and a font. Lengths are in points.
#pragma once

#include "insight/round-step.h"
#include "query/palette.h"

#include <pango/pangocairo.h>

typedef struct {
  cairo_t *cairo;
  PangoLayout *layout;
  SondeColour foreground, background;
} SondeInk;

typedef struct {
  double x, y, width, height;
} SondeBox;

static inline gboolean sonde_box_holds(SondeBox box, double x, double y) {
  return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

#define SONDE_ACCENT_COLOUR 0x3584e4

void sonde_ink_use(const SondeInk *ink, SondeColour colour, double alpha);
void sonde_ink_fill(const SondeInk *ink, SondeBox box, SondeColour colour, double alpha);

// The foreground, faded.
SondeColour sonde_ink_get_dim(const SondeInk *ink);

// Black or white, whichever reads better on `colour`.
SondeColour sonde_contrast_colour(SondeColour colour);

// One line, in the middle of the box's height and cut to its width. `align` runs from 0 at the left
// to 1. Returns the width that it took.
double sonde_ink_write(const SondeInk *ink, const char *text, SondeBox box, double align,
                       SondeColour colour);
double sonde_ink_measure(const SondeInk *ink, const char *text);
