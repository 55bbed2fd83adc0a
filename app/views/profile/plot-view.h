// The selected row across ranks or threads. A click on a bar selects its rank or thread.
#pragma once

#include "query/plot.h"
#include "run.h"
#include "views/subject.h"

#include <adwaita.h>

#define SONDE_TYPE_PLOT_VIEW (sonde_plot_view_get_type())
G_DECLARE_FINAL_TYPE(SondePlotView, sonde_plot_view, SONDE, PLOT_VIEW, GtkDrawingArea)

void sonde_plot_view_show(SondePlotView *view, SondeRun *run, const SondeSubject *subject,
                          SondePlotKind kind);

// `format` is "csv", "png" or "svg".
void sonde_plot_view_export(SondePlotView *view, const char *format);
