// Draws a flame graph, with the callers above their callees. In a comparison, colour
// shows the change.
#pragma once

#include "ink.h"
#include "query/flame.h"

enum { SONDE_FLAME_LEVEL_POINTS = 21 };

typedef struct {
  SondeTree *tree; // A view of callees.
  guint32 zoom;
  guint metric;
  const SondePalette *palette;
  const guint8 *matches; // By scope, or NULL. The others are dimmed.
  gboolean is_differential;
} SondeFlame;

// Without a zoom or a palette yet. `tree` may be NULL.
SondeFlame sonde_flame_make(SondeTree *tree, guint metric, const guint8 *matches);

// SondeFlameBox for all that can be seen at this width.
GArray *sonde_flame_list_boxes(const SondeFlame *flame, double width);
double sonde_flame_measure_height(const GArray *boxes);
SondeBox sonde_flame_place(const SondeFlameBox *box, double width);

// The levels that lie between `top` and `bottom`.
void sonde_draw_flame(const SondeInk *ink, const SondeFlame *flame, const GArray *boxes,
                      double width, double top, double bottom);

// Like "solve: 1.20 s, 31.0%".
char *sonde_flame_describe(const SondeFlame *flame, guint32 row, guint room);
