// Turns a thread's stacks, moment by moment, into nested spans: one for each stay in a function.
#pragma once

#include "call-tree.h"

// `scope` is 0 for waiting, which lies inside the innermost function.
typedef struct {
  guint32 scope;
  guint depth;
  double start, end;
} SondeSpan;

typedef struct {
  SondeCallTree *tree;
  guint n_depths; // Deeper spans are left out.
  // Called when a span opens, with no end yet, and when it closes. Inner ones close first.
  void (*notify)(const SondeSpan *span, gboolean is_closed, gpointer data);
  gpointer data;

  GArray *open, *stack;
  guint64 last; // The frame and the waiting that `stack` is of.
} SondeSpanner;

// From `position` on, the thread is in `cell`.
void sonde_spanner_move(SondeSpanner *spanner, double position, SondeCell cell);

// Closes all, and leaves the spanner ready for another thread.
void sonde_spanner_finish(SondeSpanner *spanner, double position);
