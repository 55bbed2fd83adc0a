// An outline as a table: its scopes, and any columns of values.
#pragma once

#include "query/outline.h"
#include "run.h"

#include <adwaita.h>

#define SONDE_TYPE_TREE_TABLE (sonde_tree_table_get_type())
G_DECLARE_FINAL_TYPE(SondeTreeTable, sonde_tree_table, SONDE, TREE_TABLE, AdwBin)

// Signals:
//   "row-selected"   by the user, or by `select`
//   "site-chosen"    the user has clicked the line of the selected row's call
//   "row-activated"  unless a handler returns TRUE, the row expands or collapses
//   "sorted", "columns-moved"

// `menu` is the rows' context menu, or NULL.
SondeTreeTable *sonde_tree_table_new(SondeRun *run, GMenuModel *menu, int scope_width);

// Borrows the outline until the next call, and lists it anew. It may be NULL. The selection goes to
// `row`, or to what hides that. `columns` holds guint, and each is of the outline's sheet.
void sonde_tree_table_show(SondeTreeTable *table, SondeOutline *outline, const GArray *columns,
                           guint32 row);

// Of the column of scopes.
void sonde_tree_table_set_title(SondeTreeTable *table, const char *title);

// 0 if there is none.
guint32 sonde_tree_table_get_selected(SondeTreeTable *table);

// Expands all above the row, selects it and scrolls to it. The focus stays where it is.
void sonde_tree_table_select(SondeTreeTable *table, guint32 row);

// guint, from left to right.
GArray *sonde_tree_table_list_columns(SondeTreeTable *table);

// To their headings, or else to their values.
void sonde_tree_table_fit_columns(SondeTreeTable *table, gboolean to_headings);
