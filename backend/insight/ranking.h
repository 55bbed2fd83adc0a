// Rows of a tree as rows of a listing.
#pragma once

#include "query/listing.h"
#include "query/tree.h"

// Appends a row whose first two cells are the scope's name and place. It leads to where the metrics
// from 0 to `last_metric` together have most of its cost. The name is whole, and the same in every
// locale.
SondeListingRow *sonde_rank_row(SondeListing *listing, SondeTree *tree, guint32 row,
                                guint last_metric);
