// The end of what a program has printed. It follows new text unless the user has scrolled back.
#pragma once

#include <gtk/gtk.h>

#define SONDE_TYPE_OUTPUT_VIEW (sonde_output_view_get_type())
G_DECLARE_FINAL_TYPE(SondeOutputView, sonde_output_view, SONDE, OUTPUT_VIEW, GtkTextView)

void sonde_output_view_clear(SondeOutputView *view);

// As in a terminal, text after a carriage return takes the place of its line.
void sonde_output_view_append(SondeOutputView *view, const char *text);
