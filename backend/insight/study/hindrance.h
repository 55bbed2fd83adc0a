// By how much a busier machine has held one side of a comparison back, against the other. It does
// so in two ways: threads stand in the queue, and processors that share a core or a host slow down.
#pragma once

#include "query/costs.h"

typedef struct {
  double slowed; // The share of any time that slower processors may explain.
  double queued; // Seconds in the queue, over all threads,
  double idle;   // and those that other threads have waited because of that.
  double delay;  // The seconds of elapsed time that both ways may explain.
} SondeHindrance;

// The costs are those of the whole comparison.
SondeHindrance sonde_measure_hindrance(const SondeCosts *costs, guint group);
