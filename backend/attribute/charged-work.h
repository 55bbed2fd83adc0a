// Spreads what a late rank is charged with over the code that it was running at the time.
#pragma once

#include "late-ranks.h"

// A sample outside MPI. They come in order of time, and do not overlap.
typedef struct {
  guint64 from_ns, to_ns;
  guint32 context;
  double ns; // What it is charged with.
} SondeWork;

// Takes the charges of one place of waiting. One for a time without samples goes to one just before
// it, or else is dropped.
void sonde_spread_charges(const SondeCharge *charges, gsize n_charges, SondeWaitPlace place,
                          SondeWork *work, gsize count);
