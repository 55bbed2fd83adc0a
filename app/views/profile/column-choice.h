// Which columns the trees show, in order. It goes by names, and so outlasts changes of the metrics.
#pragma once

#include "query/sheet.h"

#include <glib-object.h>

#define SONDE_TYPE_COLUMN_CHOICE (sonde_column_choice_get_type())
G_DECLARE_FINAL_TYPE(SondeColumnChoice, sonde_column_choice, SONDE, COLUMN_CHOICE, GObject)

// Signal: "changed".

// At first the derived metrics, and the first few measured ones that have a cost.
SondeColumnChoice *sonde_column_choice_new(const SondeSheet *sheet);

// Whether there are ranks or threads for plots and statistics to run across. A study has none: its
// profiles are runs, and each has only the metrics of its own group.
gboolean sonde_column_choice_has_spread(SondeColumnChoice *choice, const SondeSheet *sheet);

// Puts the columns of metrics that it has not seen before in front. Does not emit.
void sonde_column_choice_meet(SondeColumnChoice *choice, const SondeMetrics *metrics);

// guint: those that `metrics` has.
GArray *sonde_column_choice_list(SondeColumnChoice *choice, const SondeMetrics *metrics);
void sonde_column_choice_set(SondeColumnChoice *choice, const SondeMetrics *metrics,
                             const GArray *columns);

// Where a guint is in a list, or its length if it is not there.
guint sonde_find_in_list(const GArray *columns, guint column);

// Moves a column to a place, from wherever it was. A place past the end puts it last.
void sonde_column_choice_place(SondeColumnChoice *choice, const SondeMetrics *metrics, guint column,
                               guint place);
void sonde_column_choice_hide(SondeColumnChoice *choice, const SondeMetrics *metrics, guint column);
void sonde_column_choice_add_statistics(SondeColumnChoice *choice, const SondeMetrics *metrics,
                                        guint column);
