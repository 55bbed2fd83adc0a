// Pictures of listings, in which each row has a place that can be pointed at.
#pragma once

#include "ink.h"
#include "query/listing.h"

typedef struct {
  const SondeListing *listing;
  SondeBox box;
  int lit;    // A row, or -1.
  double top; // The value of a full bar: for a balance seconds, and for processor use threads.
  // For a matrix: the ranks that it has, and the square of them that is in sight.
  double n_ranks, first_from, first_to, side;
} SondeChart;

typedef struct {
  void (*draw)(const SondeInk *ink, const SondeChart *chart);
  int (*find)(const SondeChart *chart, double x, double y); // A row, or -1.
} SondeChartType;

// Stacked bars, for a balance's units and for a listing of sizes.
extern const SondeChartType sonde_balance_chart, sonde_size_chart;

// For the parts of an overview.
extern const SondeChartType sonde_split_chart, sonde_use_chart, sonde_speed_up_chart,
    sonde_efficiency_chart;

// For a listing of pairs.
extern const SondeChartType sonde_matrix_chart;
SondeBox sonde_matrix_get_square(const SondeChart *chart);
