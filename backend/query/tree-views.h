// What sets the views apart: each says which members the children of a row have.
#pragma once

#include "tree.h"

// The row's own members are `count` of `members`, from `first`. Appends those of all its children.
void sonde_view_list_children(SondeView view, const SondeCosts *costs, const SondeRow *row,
                              GArray *members, guint first, guint count);
