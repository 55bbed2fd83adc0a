#include "grouping.h"

SondeGrouping sonde_grouping_begin(const SondeListingColumn *columns) {
  return (SondeGrouping){sonde_listing_new(columns), sonde_interner_new(sizeof(guint64)),
                         sonde_interner_new(sizeof(guint64)),
                         g_array_new(FALSE, TRUE, sizeof(double))};
}

SondeListing *sonde_grouping_end(SondeGrouping *self) {
  sonde_interner_free(self->keys);
  sonde_interner_free(self->parts);
  g_array_unref(self->part_weights);
  return self->listing;
}

SondeListingRow *sonde_grouping_reach(SondeGrouping *self, guint64 key, guint32 context,
                                      double weight) {
  guint32 index = sonde_interner_add(self->keys, &key),
          part = sonde_interner_add(self->parts, &(guint64){(guint64)index << 32 | context});
  SondeListingRow *row = sonde_listing_reach(self->listing, index);
  if (part == self->part_weights->len)
    g_array_set_size(self->part_weights, part + 1);
  double sum = g_array_index(self->part_weights, double, part) += weight;
  if (sum >= row->weight) {
    row->weight = sum;
    row->context = context;
  }
  return row;
}

SondeListingRow *sonde_grouping_find(const SondeGrouping *self, guint64 key) {
  guint32 index;
  return sonde_interner_find(self->keys, &key, &index) ? sonde_listing_get(self->listing, index)
                                                       : NULL;
}
