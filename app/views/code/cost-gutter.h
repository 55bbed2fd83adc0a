// Bars beside the lines of a text: each line's cost with its calls, and within that its own.
#pragma once

#include "query/line-costs.h"

#include <gtksourceview/gtksource.h>

#define SONDE_TYPE_COST_GUTTER (sonde_cost_gutter_get_type())
G_DECLARE_FINAL_TYPE(SondeCostGutter, sonde_cost_gutter, SONDE, COST_GUTTER,
                     GtkSourceGutterRenderer)

// `costs` holds SondeLineCost. With NULL the gutter is empty.
void sonde_cost_gutter_show(SondeCostGutter *gutter, GArray *costs, SondeSheet *sheet,
                            guint metric);
