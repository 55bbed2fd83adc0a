// A value with its unit and its share of the total, over a bar of that share.
#pragma once

#include "query/sheet.h"

#include <gtk/gtk.h>

#define SONDE_TYPE_COST_CELL (sonde_cost_cell_get_type())
G_DECLARE_FINAL_TYPE(SondeCostCell, sonde_cost_cell, SONDE, COST_CELL, GtkWidget)

void sonde_cost_cell_show(SondeCostCell *cell, const SondeSheet *sheet, guint column, double value);
