// Shared by the tree table's rows and its columns.
#pragma once

#include "tree-model.h"
#include "tree-table.h"

struct _SondeTreeTable {
  AdwBin parent_instance;
  SondeRun *run;
  SondeTreeModel *model;
  SondeOutline *outline; // The model's, and its tree. Both may be NULL.
  SondeTree *tree;
  GtkSingleSelection *selection;
  GtkColumnView *view;
  GtkWidget *menu;
  GHashTable *items; // From each GtkListItem that is bound to its GtkColumnViewColumn.
  guint32 selected;  // A row of the tree. It keeps the selection while positions change.
  gboolean is_reshaping, is_arranging, must_scroll, wants_focus;
  guint pending_frames; // Until the selected row is scrolled to and focused.
  GtkColumnViewColumn *scope_column, *compared;
  SondeWork ordering; // Of statistics.
  gboolean has_ordered;
  guint order_callback;
};

void sonde_tree_table_set_up_columns(SondeTreeTable *self, int scope_width);
void sonde_tree_table_set_columns(SondeTreeTable *self, const GArray *columns);
void sonde_tree_table_fill_cells(SondeTreeTable *self);

// Has the statistics that cells or the sort have asked for worked out.
void sonde_tree_table_order_statistics(SondeTreeTable *self);

// The cell of the selected row's name, if the list has made one.
GtkWidget *sonde_tree_table_find_scope_cell(SondeTreeTable *self);

// Moves the sort to a neighbouring column, or with 0 turns it round.
void sonde_tree_table_step_sort(SondeTreeTable *self, int step);
void sonde_tree_table_sort(SondeTreeTable *self, guint column, gboolean descending);
void sonde_tree_table_choose_site(SondeTreeTable *self, guint32 row);
