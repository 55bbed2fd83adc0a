// All that gives a row its values: the costs, the metrics, and the ranks or threads that statistics
// run across. Immutable.
#pragma once

#include "members.h"
#include "metrics.h"

typedef enum {
  SONDE_ACROSS_RANKS, // Each with all its threads. With a single rank, across those.
  SONDE_ACROSS_THREADS,
} SondeAcross;

typedef struct {
  SondeCosts *costs;
  SondeMetrics *metrics;
  const double *totals; // By column. A measured metric's total stands on both sides.
  SondeAcross across;
  GArray *units;          // SondeProfile: a rank, with -1 for the rest, or a thread.
  guint32 *unit_by_place; // For each profile of the costs' region.
} SondeSheet;

// Without `metrics` it has the measured ones.
SondeSheet *sonde_sheet_new(SondeCosts *costs, SondeMetrics *metrics, SondeAcross across);
SondeSheet *sonde_sheet_ref(SondeSheet *sheet);
void sonde_sheet_unref(SondeSheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeSheet, sonde_sheet_unref)

// A column without a statistic, from a row's measured columns. NAN where it is undefined or
// unknown.
double sonde_sheet_compute(const SondeSheet *sheet, const double *measured, guint column);

// The same for each unit, from the row's members. Those of the total are one member of zeros.
double *sonde_sheet_spread(const SondeSheet *sheet, const SondeMember *members, guint n_members,
                           guint column);

// Fills `results` by SondeStatistic. Undefined values are left out, and zeros are not.
void sonde_compute_statistics(const double *values, guint count, double *results);
void sonde_sheet_compute_statistics(const SondeSheet *sheet, const SondeMember *members,
                                    guint n_members, guint column, double *results);

// As people read it. NAN gives "", and so does a measured 0.
char *sonde_sheet_format(const SondeSheet *sheet, guint column, double value);

// Whether the database can say what each unit cost.
gboolean sonde_sheet_has_units(const SondeSheet *sheet);

// Whether a value of this column is a share of the total. `get_share` gives NAN where not, and for
// 0.
gboolean sonde_sheet_has_shares(const SondeSheet *sheet, guint column);
double sonde_sheet_get_share(const SondeSheet *sheet, guint column, double value);

// The column's metric if its costs add up and are known, or else the main one. There must be one.
guint sonde_sheet_choose_additive(const SondeSheet *sheet, guint column);
