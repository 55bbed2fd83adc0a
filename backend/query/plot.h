// One row's values across ranks or threads, arranged for a plot. Immutable.
#pragma once

#include "palette.h"
#include "records.h"
#include "sheet.h"

typedef enum { SONDE_PLOT_BY_RANK, SONDE_PLOT_SORTED, SONDE_PLOT_HISTOGRAM } SondePlotKind;

typedef struct {
  double height;   // A unit's value, or how many units lie in a bin. NAN where undefined.
  guint unit;      // An index of the sheet's units.
  double from, to; // A bin has its lower bound, and only the last its upper one.
} SondeBar;

typedef struct {
  SondeSheet *sheet;
  guint32 scope; // 0 for the total.
  guint column;
  SondePlotKind kind;
  GArray *bars; // Empty where no unit has a value.
  double statistics[SONDE_N_STATISTICS];
} SondePlot;

SondePlot *sonde_plot_new(SondeSheet *sheet, const SondeMember *members, guint n_members,
                          guint column, SondePlotKind kind);
SondePlot *sonde_plot_ref(SondePlot *plot);
void sonde_plot_unref(SondePlot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondePlot, sonde_plot_unref)

// That of the function which the row is, or lies in.
SondeColour sonde_plot_get_colour(const SondePlot *plot, const SondePalette *palette);

// Like "CPU time (I) of solve".
char *sonde_plot_dup_subject(const SondePlot *plot);

// For people: what a bar stands for, its height, and the statistics in one line.
char *sonde_plot_dup_label(const SondePlot *plot, guint bar, gboolean is_short);
char *sonde_plot_format_height(const SondePlot *plot, double height);
char *sonde_plot_describe(const SondePlot *plot);

void sonde_export_plot(const SondePlot *plot, SondeRecordFormat format, FILE *stream);
