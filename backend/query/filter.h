// Hides parts of a call tree. What is hidden costs the nearest scope that stays, so totals hold.
#pragma once

#include "call-tree.h"

typedef enum {
  SONDE_HIDE_SELF = 1, // Its callees move up to its caller.
  SONDE_HIDE_DESCENDANTS = 2,
  SONDE_HIDE_BOTH = 3,
} SondeHiding;

typedef struct {
  char *pattern;
  gboolean is_by_module;
  SondeHiding hiding;
  gboolean is_off;
} SondeFilter;

// An empty array of SondeFilter that owns their patterns.
GArray *sonde_filters_new(void);
GArray *sonde_filters_copy(const GArray *filters);

// The user's filters, which are kept for all runs. They load switched off.
GArray *sonde_filters_load(GError **error);
gboolean sonde_filters_save(const GArray *filters, GError **error);

// Appends a filter from `PATTERN` or `module:PATTERN`.
gboolean sonde_filters_add(GArray *filters, const char *text, SondeHiding hiding, GError **error);

// The tree that is left of `whole`, with the same scopes. `folds_system` also hides the functions
// of system libraries, and those inlined from system headers.
const SondeCallTree *sonde_filter_call_tree(const SondeCallTree *whole, const GArray *filters,
                                            gboolean folds_system, GError **error);
