// A flame graph of an outline of callees. A click selects a box and zooms to it.
#pragma once

#include "query/outline.h"
#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_FLAME_VIEW (sonde_flame_view_get_type())
G_DECLARE_FINAL_TYPE(SondeFlameView, sonde_flame_view, SONDE, FLAME_VIEW, AdwBin)

// Signal: "row-selected", by the user.

// Borrows the outline, and `matches`, until the next call. Both may be NULL. `metric` adds up.
void sonde_flame_view_show(SondeFlameView *view, SondeRun *run, SondeOutline *outline, guint metric,
                           guint32 selected, const guint8 *matches);
guint32 sonde_flame_view_get_selected(SondeFlameView *view);

// `format` is "png" or "svg".
void sonde_flame_view_export(SondeFlameView *view, const char *format);
