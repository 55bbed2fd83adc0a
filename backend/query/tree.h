// One view of a run's costs as a tree of rows, which are made when they are first asked for.
// Row 0 is the hidden root. Ids never change. For one thread at a time.
#pragma once

#include "statistics-order.h"

typedef enum {
  SONDE_VIEW_TOP_DOWN,
  SONDE_VIEW_BOTTOM_UP,
  SONDE_VIEW_FLAT,
  SONDE_VIEW_FUNCTIONS,
  SONDE_VIEW_CALLEES, // Top-down, with only functions, and those whatever line calls them.
  SONDE_VIEW_CALLERS, // Bottom-up in the same way.
} SondeView;

typedef struct {
  const SondeScope *scope;
  const SondeScope *site; // The line of the call that links the row to its parent, or NULL.
  guint32 parent;
  guint32 depth; // 1 at the top level.
  SondeKind kind;
} SondeRow;

typedef struct SondeTree SondeTree;

// The root holds the totals.
SondeTree *sonde_tree_new(SondeSheet *sheet, SondeView view);

// The callers or callees of a function on all its paths. The root is that function.
SondeTree *sonde_tree_new_around(SondeSheet *sheet, SondeView view, const SondeScope *function);
void sonde_tree_free(SondeTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeTree, sonde_tree_free)

SondeView sonde_tree_get_view(const SondeTree *tree);
SondeSheet *sonde_tree_get_sheet(const SondeTree *tree);
const SondeCosts *sonde_tree_get_costs(const SondeTree *tree);

// One with the same costs. The sort follows its metric, if that is still there.
void sonde_tree_set_sheet(SondeTree *tree, SondeSheet *sheet);

SondeRow sonde_tree_get_row(const SondeTree *tree, guint32 row);

// Valid until more rows are made.
const SondeMember *sonde_tree_get_members(const SondeTree *tree, guint32 row, guint *count);

// NAN where it is undefined or unknown.
double sonde_tree_get_value(SondeTree *tree, guint32 row, guint column);

// Statistics can take seconds. After this call those not yet known read as NAN and gather in an
// order. Calling it again gives up any order that is out.
void sonde_tree_defer_statistics(SondeTree *tree);

// NULL if nothing is wanted.
SondeStatisticsOrder *sonde_tree_take_order(SondeTree *tree);

// Returns whether rows may have changed places.
gboolean sonde_tree_accept_order(SondeTree *tree, const SondeStatisticsOrder *order);

// Children come in the order of the sort.
guint sonde_tree_count_children(SondeTree *tree, guint32 row);
guint32 sonde_tree_get_child(SondeTree *tree, guint32 row, guint index);

// Quicker than counting them.
gboolean sonde_tree_has_children(SondeTree *tree, guint32 row);

// What has become of a row of `other`, which shares the scopes, or else of the nearest above it.
// `known` may be NULL. It is a table that saves following one path many times.
guint32 sonde_tree_find_counterpart(SondeTree *tree, const SondeTree *other, guint32 row,
                                    GHashTable *known);

// 0 if there is none.
guint32 sonde_tree_find_child(SondeTree *tree, guint32 row, const SondeScope *scope,
                              const SondeScope *site);

#define SONDE_COLUMN_NAME G_MAXUINT

// The side by which this view is usually read.
SondeSide sonde_tree_get_main_side(const SondeTree *tree);

// At first, rows fall by the main side of the main metric. Undefined values always come last.
void sonde_tree_sort(SondeTree *tree, guint column, gboolean descending);
void sonde_tree_sort_as(SondeTree *tree, const SondeTree *other);
guint sonde_tree_get_sort_column(const SondeTree *tree);
gboolean sonde_tree_is_descending(const SondeTree *tree);

// Puts any rows into the order of the sort.
void sonde_tree_sort_rows(SondeTree *tree, guint32 *rows, guint count);

// Visits the rows below `row` in depth-first order, and their children where `visit` says TRUE.
typedef gboolean SondeVisit(guint32 row, gpointer data);
void sonde_tree_walk(SondeTree *tree, guint32 row, SondeVisit *visit, gpointer data);

// The same, but it forgets the rows that it made as it leaves them, and uses their ids again. So a
// whole view can be written out in little memory.
void sonde_tree_sweep(SondeTree *tree, guint32 row, SondeVisit *visit, gpointer data);
