// Finds rows of a tree: along the hot path, by a pattern, or by a node.
#pragma once

#include "outline.h"
#include "pattern.h"

// Follows the dearest child for as long as it holds half of its parent, and returns the last row.
guint32 sonde_tree_find_hot_path(SondeTree *tree, guint32 row, guint metric);

// The row of the top-down view that a node is a member of, or the nearest above it that has a cost.
guint32 sonde_tree_find_node(SondeTree *tree, guint32 node);

// By scope, whether its name matches.
guint8 *sonde_match_scopes(SondeCallTree *tree, const GRegex *pattern);

// The first `most` guint32 rows whose scopes match, collapsed ones too, in the order in which they
// would show. The bottom-up view lists the functions themselves before their places as callers.
GArray *sonde_outline_search(SondeOutline *outline, const guint8 *matches, guint most);

// The matching function with the greatest inclusive cost, or NULL. `matches` may be NULL for the
// one with the greatest exclusive cost of all.
const SondeScope *sonde_find_function(SondeSheet *sheet, const guint8 *matches, guint metric);

// The inclusive cost of all matching functions together, with each sample counted once.
double sonde_measure_matches(const SondeSheet *sheet, const guint8 *matches, guint metric);
