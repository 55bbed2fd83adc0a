// Tells a change from noise.
#pragma once

#include <glib.h>

// One figure in the runs of one side of a comparison.
typedef struct {
  guint count;
  double mean, spread; // The sum of the squared deviations from the mean.
  double sampling;     // The mean variance that sampling alone gives a run.
  double excess;       // How much of the mean a busier machine can explain.
} SondeSeries;

void sonde_series_add(SondeSeries *series, double value, double sampling_variance);

// The change counts without the greater side's excess. With one run a side, it must pass three
// standard errors: those of sampling, and `unrest`, the share by which a run is taken to differ
// from the next. With several, their spread takes the place of that, in Welch's test at 99%.
gboolean sonde_is_significant(const SondeSeries *base, const SondeSeries *new, double unrest);
