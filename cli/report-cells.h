// Cells that several views of `sonde report` have in their text.
#pragma once

#include "query/listing.h"
#include "query/tree.h"
#include "table.h"

// The row's name, indented by its level, with the line of its call.
void sonde_add_row_label(SondeTable *table, const SondeRow *row, guint level);

// The value with its unit, and its share of the total where it has one.
void sonde_add_cost(SondeTable *table, const SondeSheet *sheet, guint column, double value);

// The first rows, as a table on stdout.
void sonde_print_listing(const SondeListing *listing, guint most, int indent);
