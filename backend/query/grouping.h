// Makes a listing of rows by key, each of which leads to the context that has added most to it.
#pragma once

#include "interner.h"
#include "listing.h"

typedef struct {
  SondeListing *listing;
  SondeInterner *keys, *parts;
  GArray *part_weights;
} SondeGrouping;

SondeGrouping sonde_grouping_begin(const SondeListingColumn *columns);

// Gives the listing.
SondeListing *sonde_grouping_end(SondeGrouping *grouping);

// Adds the row if it is new. It stays in place until the next call.
SondeListingRow *sonde_grouping_reach(SondeGrouping *grouping, guint64 key, guint32 context,
                                      double weight);

// NULL if there is none.
SondeListingRow *sonde_grouping_find(const SondeGrouping *grouping, guint64 key);
