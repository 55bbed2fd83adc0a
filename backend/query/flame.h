// Lays out a flame graph: a box for each function on each call path, as wide as it costs.
#pragma once

#include "tree.h"

typedef struct {
  guint32 row;
  guint level;
  double left, right; // From 0 to 1.
} SondeFlameBox;

// `tree` is a view of callees, which this sorts by `metric`. Row `zoom` and those above it take the
// whole width. Leaves out what is narrower than `least_width`. A parent precedes its children.
GArray *sonde_lay_out_flame(SondeTree *tree, guint32 zoom, guint metric, double least_width);
