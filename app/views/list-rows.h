// Parts of the short lists in popovers and side panes.
#pragma once

#include "query/palette.h"

#include <adwaita.h>

void sonde_list_clear(GtkListBox *list);

// Appends a row, and returns the box inside it.
GtkBox *sonde_list_add_row(GtkListBox *list);

// The index of the row that `widget` lies in.
guint sonde_list_find_row(gpointer widget);

// Each appends its widget to a row's box and returns it. The label takes the room that is left.
GtkWidget *sonde_row_add_label(GtkBox *row, const char *text);
GtkWidget *sonde_row_add_note(GtkBox *row, const char *text);
GtkWidget *sonde_row_add_swatch(GtkBox *row, SondeColour colour, gboolean is_hollow);
GtkWidget *sonde_row_add_button(GtkBox *row, const char *icon, const char *tooltip);

// Shows a message under an entry and marks that, or with NULL takes both away.
void sonde_show_fault(GtkWidget *entry, GtkLabel *label, const char *message);
