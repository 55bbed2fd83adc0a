// Which rows of a tree are shown: what is expanded, zoomed into and flattened.
#pragma once

#include "tree.h"

typedef struct SondeOutline SondeOutline;

// Takes the tree. At first only the top level shows.
SondeOutline *sonde_outline_new(SondeTree *tree);
void sonde_outline_free(SondeOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SondeOutline, sonde_outline_free)

SondeTree *sonde_outline_get_tree(const SondeOutline *outline);

// Shows this many levels, whatever is expanded. A walk then sweeps, so its rows do not last.
void sonde_outline_show_levels(SondeOutline *outline, guint count);

// From the first call on, only such rows and those above them can show.
void sonde_outline_keep(SondeOutline *outline, guint32 row);

gboolean sonde_outline_is_expanded(const SondeOutline *outline, guint32 row);

// These say whether anything has changed. `reveal` expands all above the row.
gboolean sonde_outline_set_expanded(SondeOutline *outline, guint32 row, gboolean expanded);
gboolean sonde_outline_reveal(SondeOutline *outline, guint32 row);

// Zooming shows one row alone, with all below it. `get_zoom` gives that row, or 0.
void sonde_outline_zoom_in(SondeOutline *outline, guint32 row);
void sonde_outline_zoom_out(SondeOutline *outline);
guint32 sonde_outline_get_zoom(const SondeOutline *outline);

// Flattening puts each top row's children in its place. One without any stays.
gboolean sonde_outline_can_flatten(SondeOutline *outline);
void sonde_outline_set_flattening(SondeOutline *outline, guint levels);
guint sonde_outline_get_flattening(const SondeOutline *outline);

// The guint32 rows at the top, in the order of the sort.
GArray *sonde_outline_list_tops(SondeOutline *outline);

// 0 for a row at the top.
guint sonde_outline_get_level(const SondeOutline *outline, guint32 row);

// The row itself if it shows, or else the one that hides it, or else 0.
guint32 sonde_outline_find_shown(SondeOutline *outline, guint32 row);

// Visits what shows below `row`, or with 0 everything. `visit` can skip a row's children.
void sonde_outline_walk(SondeOutline *outline, guint32 row, SondeVisit *visit, gpointer data);

// Takes on the state of an outline of the same view of other costs. Returns what has become of that
// one's `row`, or of the nearest above it that is still there.
guint32 sonde_outline_follow(SondeOutline *outline, const SondeOutline *other, guint32 row);
