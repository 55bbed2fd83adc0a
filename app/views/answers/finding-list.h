// An overview's findings as a boxed list. Each leads to its place in the tree and the source.
#pragma once

#include "insight/overview.h"

#include <adwaita.h>

// The overview must last as long as the widget.
GtkWidget *sonde_finding_list_new(const SondeOverview *overview);
