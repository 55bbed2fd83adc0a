// A row's name at its level in the tree, with its expander, its colour and the line of its call.
#pragma once

#include "query/palette.h"
#include "tree-model.h"

#include <gtk/gtk.h>

enum { SONDE_INDENT_PIXELS = 12 };

#define SONDE_TYPE_SCOPE_CELL (sonde_scope_cell_get_type())
G_DECLARE_FINAL_TYPE(SondeScopeCell, sonde_scope_cell, SONDE, SCOPE_CELL, GtkWidget)

// Signal: "site-clicked".

GtkWidget *sonde_scope_cell_new(SondeTreeModel *model);

// Row 0 leaves it empty.
void sonde_scope_cell_show(SondeScopeCell *cell, guint32 row, const SondePalette *palette);
