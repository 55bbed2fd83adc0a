// Asks where to save, and writes the file on another thread. An existing file is replaced only
// whole.
#pragma once

#include "picture/picture.h"
#include "query/outline.h"

#include <gtk/gtk.h>

// Sets the error only for a failure that the stream does not know of.
typedef void SondeWriter(gpointer data, const SondeJob *job, FILE *stream, GError **error);

// The suggested name is the run's, then `what`, which has the file's ending. Takes `data`.
void sonde_export(gpointer widget, const SondeDatabase *database, const char *what,
                  SondeWriter *write, gpointer data, GDestroyNotify free_data);

// The guint `columns` of what `outline` shows, or of all of its view, in its order.
void sonde_export_table(gpointer widget, const SondeOutline *outline, const GArray *columns,
                        gboolean is_whole, const char *what);

// Copies what the picture points to. `format` is "png" or "svg", and `subject` starts the title.
void sonde_export_picture(gpointer widget, const SondeCosts *costs, const SondePicture *picture,
                          const char *subject, const char *what, const char *format);
