// Keeps the statistics of a tree's rows that have been asked for, or orders them.
#include "tree-private.h"

#include <math.h>

void sonde_row_forget_statistics(gpointer data) {
  for (Row *row = data; row->statistics;) {
    Statistics *first = row->statistics;
    row->statistics = first->next;
    g_free(first);
  }
}

static Statistics *find_statistics(const SondeTree *self, guint32 id, guint column) {
  Statistics *known = get_row(self, id)->statistics;
  while (known && known->column != column)
    known = known->next;
  return known;
}

const Statistics *sonde_tree_get_statistics(SondeTree *self, guint32 id, guint column) {
  Statistics *statistics = find_statistics(self, id, column);
  if (statistics)
    return statistics;
  Row *row = get_row(self, id);
  statistics = g_new(Statistics, 1);
  *statistics = (Statistics){row->statistics, column, self->defers_statistics};
  row->statistics = statistics;
  const SondeMember *members = &g_array_index(self->members, SondeMember, row->first_member);
  if (!self->defers_statistics) {
    sonde_sheet_compute_statistics(self->sheet, members, row->n_members, column,
                                   statistics->values);
    return statistics;
  }
  for (guint i = 0; i < SONDE_N_STATISTICS; i++)
    statistics->values[i] = NAN;
  if (!self->statistics_order)
    self->statistics_order = sonde_statistics_order_new(self->sheet);
  sonde_statistics_order_add(self->statistics_order, id, column, members, row->n_members);
  return statistics;
}

static gboolean is_sorted_by_statistic(const SondeTree *self) {
  return self->sort_column != SONDE_COLUMN_NAME && sonde_column_get_statistic(self->sort_column);
}

void sonde_tree_defer_statistics(SondeTree *self) {
  self->defers_statistics = TRUE;
  g_clear_pointer(&self->statistics_order, sonde_statistics_order_free);
  for (guint id = 0; id < self->rows->len; id++)
    for (Statistics **link = &get_row(self, id)->statistics, *one; (one = *link);)
      if (one->is_ordered) {
        *link = one->next;
        g_free(one);
      } else {
        link = &one->next;
      }
  self->sort_serial += is_sorted_by_statistic(self);
}

SondeStatisticsOrder *sonde_tree_take_order(SondeTree *self) {
  return g_steal_pointer(&self->statistics_order);
}

gboolean sonde_tree_accept_order(SondeTree *self, const SondeStatisticsOrder *order) {
  for (guint i = 0; order->sheet == self->sheet && i < order->items->len; i++) {
    const SondeOrderedStatistics *item = &g_array_index(order->items, SondeOrderedStatistics, i);
    Statistics *statistics = find_statistics(self, item->row, item->column);
    g_assert(statistics);
    memcpy(statistics->values, item->values, sizeof item->values);
    statistics->is_ordered = FALSE;
  }
  self->sort_serial += is_sorted_by_statistic(self);
  return is_sorted_by_statistic(self);
}
