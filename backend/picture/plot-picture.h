// Draws a plot as bars over its axes.
#pragma once

#include "ink.h"
#include "query/plot.h"

// `lit` is the bar to emphasise, or -1.
void sonde_draw_plot(const SondeInk *ink, const SondePlot *plot, SondeBox box, SondeColour colour,
                     int lit);

// The bar at `x`, or -1. Of several in one point, the tallest.
int sonde_find_bar(const SondePlot *plot, SondeBox box, double x);
