// Where each thread stands, or stood last, with equal stacks grouped.
#pragma once

#include "query/costs.h"

#include <adwaita.h>

GtkWidget *sonde_stacks_view_new(const SondeCosts *costs);
