// A run's measured metrics, and after them the derived ones, with their columns. Immutable.
#pragma once

#include "costs.h"
#include "definition.h"
#include "formula.h"

// A column shows a value itself, or a statistic of it across ranks or threads.
typedef enum {
  SONDE_STATISTIC_NONE,
  SONDE_STATISTIC_MIN,
  SONDE_STATISTIC_MEAN,
  SONDE_STATISTIC_MAX,
  SONDE_STATISTIC_DEVIATION,
  SONDE_STATISTIC_IMBALANCE, // (max - mean) / max
  SONDE_N_STATISTICS
} SondeStatistic;

// As exports spell them, with NULL last. The first is empty.
extern const char *const sonde_statistic_names[];

enum { SONDE_STATISTIC_SHIFT = 24 };

static inline guint sonde_column_with(guint column, SondeStatistic statistic) {
  return (column & ((1 << SONDE_STATISTIC_SHIFT) - 1)) | statistic << SONDE_STATISTIC_SHIFT;
}

static inline SondeStatistic sonde_column_get_statistic(guint column) {
  return column >> SONDE_STATISTIC_SHIFT;
}

static inline guint sonde_column_get_metric(guint column) {
  return sonde_column_with(column, SONDE_STATISTIC_NONE) / 2;
}

typedef struct {
  const char *name, *unit;
  gboolean adds_up; // A row is a share of the total.
  gboolean is_percent;
  int side; // The one worth showing where the formula fixes every side, or else SONDE_EITHER_SIDE.

  // Only of a derived metric. One with a fault has no values and no columns.
  const SondeDefinition *definition;
  SondeFormula *formula;
  SondeFault fault;
  GArray *inputs; // guint: all that it needs, each after its own inputs. The metric itself is last.
} SondeMetricInfo;

typedef struct {
  SondeDatabase *database;
  GPtrArray *definitions;
  SondeMetricInfo *all;
  guint n_measured, count;
} SondeMetrics;

// `definitions` may be NULL.
SondeMetrics *sonde_metrics_new(SondeDatabase *database, GPtrArray *definitions);
SondeMetrics *sonde_metrics_ref(SondeMetrics *metrics);
void sonde_metrics_unref(SondeMetrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeMetrics, sonde_metrics_unref)

// The metrics after a change to one definition, as sonde_definitions_replace makes it. Fails if
// that one is faulty, or breaks another. A fault outside its formula has an empty range.
SondeMetrics *sonde_metrics_change(const SondeMetrics *metrics, const char *old_name,
                                   const SondeDefinition *definition, SondeFault *fault);

// The last of that name, or -1.
int sonde_metrics_find(const SondeMetrics *metrics, const char *name);

// A derived metric's formula with names for column numbers, so that it means the same in every run.
char *sonde_metrics_dup_portable_formula(const SondeMetrics *metrics, guint metric);

// Like "CPU time (I)" or "CPU time (E) max", in every locale.
char *sonde_metrics_dup_column_name(const SondeMetrics *metrics, guint column);

// The same for people: translated, marked if it is estimated, and without the side where there is
// only one.
char *sonde_metrics_dup_column_title(const SondeMetrics *metrics, guint column);

// FALSE for the twin of a column whose formula fixes every side.
static inline gboolean sonde_metrics_is_worth_showing(const SondeMetrics *metrics, guint column) {
  int side = metrics->all[sonde_column_get_metric(column)].side;
  return side < 0 || side == (int)(column % 2);
}

// guint: both columns of each metric, and after each its statistics of those in the bit set.
GArray *sonde_metrics_list_columns(const SondeMetrics *metrics, guint statistics);

// Fills in both columns of `metric`, and of all that it needs, from the measured ones in `values`.
void sonde_metrics_compute(const SondeMetrics *metrics, guint metric, double *values,
                           const double *totals);
