// A chart of a listing. The pointer or the arrow keys light a row, and a click or Enter emits
// "activated" with its index. A matrix also zooms and pans.
#pragma once

#include "picture/chart.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_CHART_VIEW (sonde_chart_view_get_type())
G_DECLARE_FINAL_TYPE(SondeChartView, sonde_chart_view, SONDE, CHART_VIEW, GtkDrawingArea)

// Of `chart`, the listing, `top` and `n_ranks` count. The listing must last until the next
// call.
void sonde_chart_view_show(SondeChartView *view, const SondeChartType *type, SondeChart chart);

// Each step halves the ranks in sight. 0 shows them all.
void sonde_chart_view_zoom(SondeChartView *view, int steps);
