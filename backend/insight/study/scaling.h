// How a program's time changes with its number of threads, and where it is lost. Speed-up and
// efficiency are against the smallest size.
#pragma once

#include "../overview.h"

enum {
  SONDE_SCALING_SIZE,
  SONDE_SCALING_RUNS,
  SONDE_SCALING_ELAPSED,
  SONDE_SCALING_SPEED_UP, // Under weak scaling, of the work done in a second.
  SONDE_SCALING_IDEAL,
  SONDE_SCALING_EFFICIENCY,
  SONDE_SCALING_LOAD_BALANCE,
  SONDE_SCALING_COMMUNICATION,
};

void sonde_fill_scaling(SondeOverview *overview, SondeCallTree *tree, gboolean is_weak);

// Like "4 threads".
char *sonde_scaling_dup_size(const SondeListing *sizes, guint row);

// For a plot of the columns from `first` up to `end`.
double sonde_scaling_find_top(const SondeListing *sizes, guint first, guint end);
SondeColour sonde_scaling_get_colour(guint column);
