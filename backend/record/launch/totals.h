// Runs a program without sampling it, and counts what it used. Like program.h, it takes over the
// process.
#pragma once

#include "program.h"

typedef struct {
  char *name;
  const char *unit;        // "s", "B", or "" for a count.
  double least, most, sum; // Over the ranks.
} SondeTotal;

typedef struct {
  int status; // As waitpid gives it.
  GArray *rows;
  guint n_ranks; // That the rows cover. 0 on every rank of a job but the last to end.
  gboolean is_scaled;
  GError *trouble; // Why the ranks could not pool their totals.
} SondeTotals;

void sonde_totals_clear(SondeTotals *totals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeTotals, sonde_totals_clear)

// Fails only before the program has started. `events` may be NULL. The ranks of a job meet in a
// hidden folder in the working folder, which the last of them removes.
gboolean sonde_count_totals(char **arguments, const char *const *events, SondeTotals *totals,
                            GError **error);
