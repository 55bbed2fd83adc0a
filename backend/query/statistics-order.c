#include "statistics-order.h"

#include <math.h>

SondeStatisticsOrder *sonde_statistics_order_new(SondeSheet *sheet) {
  SondeStatisticsOrder *self = g_new(SondeStatisticsOrder, 1);
  *self = (SondeStatisticsOrder){sonde_sheet_ref(sheet),
                                 g_array_new(FALSE, FALSE, sizeof(SondeOrderedStatistics)),
                                 g_array_new(FALSE, FALSE, sizeof(SondeMember))};
  return self;
}

void sonde_statistics_order_free(SondeStatisticsOrder *self) {
  sonde_sheet_unref(self->sheet);
  g_array_unref(self->items);
  g_array_unref(self->members);
  g_free(self);
}

void sonde_statistics_order_add(SondeStatisticsOrder *self, guint32 row, guint column,
                                const SondeMember *members, guint count) {
  SondeOrderedStatistics item = {row, column, self->members->len, count};
  for (guint i = 0; i < SONDE_N_STATISTICS; i++)
    item.values[i] = NAN;
  g_array_append_val(self->items, item);
  g_array_append_vals(self->members, members, count);
}

static void fill_item(gpointer element, gpointer data) {
  SondeOrderedStatistics *item = element;
  const SondeStatisticsOrder *self = data;
  sonde_sheet_compute_statistics(self->sheet,
                                 &g_array_index(self->members, SondeMember, item->first_member),
                                 item->n_members, item->column, item->values);
}

void sonde_statistics_order_fill(SondeStatisticsOrder *self, const SondeJob *job) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (guint i = 0; i < self->items->len; i++)
    g_ptr_array_add(items, &g_array_index(self->items, SondeOrderedStatistics, i));
  sonde_job_run_parallel(job, "", items, fill_item, self, NULL);
}
