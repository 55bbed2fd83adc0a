// The rows that an outline shows, as a flat list. An item is made only when the list asks for it.
#pragma once

#include "query/outline.h"

#include <gio/gio.h>

#define SONDE_TYPE_TREE_MODEL (sonde_tree_model_get_type())
G_DECLARE_FINAL_TYPE(SondeTreeModel, sonde_tree_model, SONDE, TREE_MODEL, GObject)

// Signal: "shape-changed", when rows that stay in the list must be drawn anew.

// Borrows the outline, which may be NULL. Every position holds row 0 until it is listed.
void sonde_tree_model_set_outline(SondeTreeModel *model, SondeOutline *outline);

// Items keep their places in the list and change their contents, which is far quicker to show.
void sonde_tree_model_list_anew(SondeTreeModel *model);
SondeOutline *sonde_tree_model_get_outline(SondeTreeModel *model);

// The tree's row at a position, or 0 past the end.
guint32 sonde_tree_model_get_row(SondeTreeModel *model, guint position);

// G_MAXUINT for a row that is hidden.
guint sonde_tree_model_find(SondeTreeModel *model, guint32 row);

void sonde_tree_model_set_expanded(SondeTreeModel *model, guint32 row, gboolean expanded);

// Levels down to this one are not indented, so that deep rows stay in sight.
guint sonde_tree_model_get_flush_level(SondeTreeModel *model);
void sonde_tree_model_set_flush_level(SondeTreeModel *model, guint level);
