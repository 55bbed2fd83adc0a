// What has changed between the two sides of a comparison, and whether that is more than noise.
#pragma once

#include "../overview.h"

// Of the totals and the changes. The totals are of the compared metric, elapsed time, and the rest.
enum {
  SONDE_CHANGE_NAME,
  SONDE_CHANGE_PLACE,
  SONDE_CHANGE_BASE,
  SONDE_CHANGE_NEW,
  SONDE_CHANGE_AMOUNT,
  SONDE_CHANGE_SHARE,   // Of the base.
  SONDE_CHANGE_VERDICT, // "more", "less", "noise" or "same", in every locale.
  SONDE_CHANGE_WORD,
};

void sonde_fill_comparison(SondeOverview *overview, SondeCallTree *tree);

// The first row of the totals that has grown significantly and by more than `share`, or -1.
// Elapsed time counts only if asked for.
int sonde_find_regression(const SondeOverview *overview, double share, gboolean counts_elapsed);
