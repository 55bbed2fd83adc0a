// Text and bars in cells that draw themselves.
#pragma once

#include "toolkit.h"

// The size of the widget's font, in points.
double sonde_get_em(GtkWidget *widget);

// One line in the widget's font and colour, in the middle of the box's height and cut to its width.
// `align` runs from 0 at the left to 1. Returns the width that it took.
double sonde_append_text(GtkSnapshot *picture, GtkWidget *widget, const char *text, SondeBox box,
                         double align, gboolean is_dim);

// In the colour of a side: blue for inclusive, and orange for exclusive.
void sonde_append_bar(GtkSnapshot *picture, SondeBox box, SondeSide side);
