// Shared by the files of the tree.
#pragma once

#include "tree.h"

typedef struct Statistics Statistics;
struct Statistics {
  Statistics *next;
  guint column;
  gboolean is_ordered; // Its values are NAN until the order is accepted.
  double values[SONDE_N_STATISTICS];
};

typedef struct {
  SondeRow shown;
  guint32 first_member, n_members;
  guint32 first_child,
      n_children;         // The first is 0 until they are made. Ids rise by scope and site.
  guint32 sort_serial;    // Of the sort that its children are in.
  Statistics *statistics; // Those that have been asked for.
} Row;

struct SondeTree {
  SondeSheet *sheet;
  SondeView view;
  guint n_columns; // The measured ones.
  GArray *rows, *members;
  GArray *values; // A row's measured columns are one element.
  GArray *order;  // Row ids. A row's children fill the range of their own ids, sorted.
  guint sort_column, sort_serial;
  gboolean descending, defers_statistics;
  SondeStatisticsOrder *statistics_order;
};

static inline Row *get_row(const SondeTree *self, guint32 id) {
  return &g_array_index(self->rows, Row, id);
}

const Statistics *sonde_tree_get_statistics(SondeTree *self, guint32 id, guint column);
void sonde_row_forget_statistics(gpointer row);
