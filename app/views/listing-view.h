// The first rows of a listing as a boxed list. Each leads to its place in the tree and the source.
#pragma once

#include "query/listing.h"

#include <adwaita.h>

// The listing must last as long as the widget.
GtkWidget *sonde_listing_view_new(const SondeListing *listing, guint n_first);

// Opens the Profile page on a call.
void sonde_show_call(gpointer widget, guint32 context);
