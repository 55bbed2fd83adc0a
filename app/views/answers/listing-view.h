// The first rows of a listing as a boxed list. Each leads to its place in the tree and the source.
#pragma once

#include "query/listing.h"

#include <adwaita.h>

// The listing must last as long as the widget.
GtkWidget *sonde_listing_view_new(const SondeListing *listing, guint n_first,
                                  gboolean leads_to_calls);

// Opens the Profile page on a context's code, or on the line that calls it. Does nothing for 0.
void sonde_show_context(gpointer widget, guint32 context, gboolean is_call);

// For the clipboard, with tabs between the cells.
void sonde_append_listing(GString *text, const SondeListing *listing);
