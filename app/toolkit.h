// The few things that GTK 4.8 and its successors do differently.
#pragma once

#include "picture/ink.h"

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

// `path` is NULL if the user cancels or the window has gone. `name` is suggested for saving.
typedef void SondeChosen(gpointer widget, const char *path, gpointer data);
void sonde_choose_path(gpointer widget, const char *title, GtkFileChooserAction action,
                       const char *name, SondeChosen *chosen, gpointer data);

void sonde_show_about(GtkWindow *parent);

GdkRGBA sonde_get_foreground(GtkWidget *widget);

void sonde_get_line_extent(GtkSourceGutterLines *lines, guint line, double *y, double *height);

// For drawing on a view's background, in its colours and a small size of its font.
SondeInk sonde_ink_for_widget(gpointer widget, cairo_t *cairo);

static inline void sonde_ink_clear(SondeInk *ink) {
  g_clear_object(&ink->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeInk, sonde_ink_clear)

GdkRGBA sonde_colour_to_rgba(SondeColour colour);
SondeColour sonde_colour_from_rgba(const GdkRGBA *rgba);
