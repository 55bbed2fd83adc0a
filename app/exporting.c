#include "exporting.h"

#include "commands.h"
#include "query/description.h"
#include "query/export.h"
#include "toolkit.h"
#include "work.h"

#include <glib/gi18n.h>

typedef struct {
  SondeWriter *write;
  gpointer data;
  GDestroyNotify free_data;
  GtkWidget *widget;
  GFile *file;
  GOutputStream *stream;
  GCancellable *cancellable;
  GError *error;
  SondeWork work;
  AdwToast *progress;
  guint progress_timer;
} Export;

static void free_export(gpointer data) {
  Export *self = data;
  self->free_data(self->data);
  g_clear_handle_id(&self->progress_timer, g_source_remove);
  g_clear_object(&self->progress);
  g_clear_object(&self->file);
  g_clear_object(&self->cancellable);
  g_clear_error(&self->error);
  g_free(self);
}

static ssize_t write_bytes(void *data, const char *bytes, size_t count) {
  Export *self = data;
  return !self->error && g_output_stream_write_all(self->stream, bytes, count, NULL,
                                                   self->cancellable, &self->error)
             ? (ssize_t)count
             : 0;
}

// Closing a replacement while it is cancelled leaves the old file as it was.
static void write_file(gpointer data, const SondeJob *) {
  Export *self = data;
  gboolean existed = g_file_query_exists(self->file, NULL);
  g_autoptr(GFileOutputStream) output =
      g_file_replace(self->file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, &self->error);
  if (!output)
    return;
  self->stream = G_OUTPUT_STREAM(output);
  FILE *stream = fopencookie(self, "w", (cookie_io_functions_t){.write = write_bytes});
  g_autoptr(GError) failure = NULL;
  self->write(self->data, &(SondeJob){self->cancellable}, stream, &failure);
  fclose(stream);
  self->error = self->error ? self->error : g_steal_pointer(&failure);
  if (self->error)
    g_cancellable_cancel(self->cancellable);
  g_output_stream_close(self->stream, self->cancellable, self->error ? NULL : &self->error);
  if (self->error && !existed)
    g_file_delete(self->file, NULL, NULL);
}

static void on_written(gpointer widget, gpointer data) {
  Export *self = data;
  g_autofree char *name = g_filename_display_basename(g_file_peek_path(self->file));
  g_autofree char *text =
      self->error ? g_strdup_printf(_("Cannot write “%s”: %s"), name, self->error->message)
                  : g_strdup_printf(_("Exported “%s”"), name);
  if (self->progress && gtk_widget_get_root(widget))
    adw_toast_dismiss(self->progress);
  if (!g_error_matches(self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    sonde_say(widget, text);
  g_application_release(g_application_get_default());
}

static gboolean show_progress(gpointer data) {
  Export *self = data;
  self->progress_timer = 0;
  if (g_set_object(&self->progress, sonde_say(self->widget, _("Exporting…")))) {
    adw_toast_set_timeout(self->progress, 0);
    adw_toast_set_button_label(self->progress, _("_Cancel"));
    g_signal_connect_object(self->progress, "button-clicked", G_CALLBACK(g_cancellable_cancel),
                            self->cancellable, G_CONNECT_SWAPPED);
  }
  return G_SOURCE_REMOVE;
}

// The program stays until the file is whole, even if its last window closes.
static void on_chosen(gpointer widget, const char *path, gpointer data) {
  enum { QUIET_MS = 400 };
  static const SondeWorkType type = {write_file, on_written, free_export};
  Export *self = data;
  if (!path) {
    free_export(self);
    return;
  }
  self->file = g_file_new_for_path(path);
  self->cancellable = g_cancellable_new();
  self->progress_timer = g_timeout_add(QUIET_MS, show_progress, self);
  g_application_hold(g_application_get_default());
  sonde_work_start(&self->work, widget, &type, self);
}

void sonde_export(gpointer widget, const SondeDatabase *database, const char *what,
                  SondeWriter *write, gpointer data, GDestroyNotify free_data) {
  g_autofree char *run = g_filename_display_basename(sonde_database_get_folder(database));
  g_autofree char *name = g_strdup_printf(
      "%.*s-%s", (int)(strlen(run) - (g_str_has_suffix(run, ".sonde") ? strlen(".sonde") : 0)), run,
      what);
  Export export = {write, data, free_data, widget};
  sonde_choose_path(widget, _("Export"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_chosen,
                    g_memdup2(&export, sizeof export));
}

typedef struct {
  SondeOutline *outline;
  GArray *columns;
} Table;

static void write_table(gpointer data, const SondeJob *job, FILE *stream, GError **) {
  const Table *table = data;

  sonde_export_outline(table->outline, table->columns, SONDE_RECORDS_CSV, job, stream);
}

static void free_table(gpointer data) {
  Table *table = data;
  sonde_outline_free(table->outline);
  g_array_unref(table->columns);
  g_free(table);
}

static SondeTree *copy_tree(const SondeTree *tree) {
  SondeTree *copy = sonde_tree_new_around(sonde_tree_get_sheet(tree), sonde_tree_get_view(tree),
                                          sonde_tree_get_row(tree, 0).scope);
  sonde_tree_sort_as(copy, tree);
  return copy;
}

void sonde_export_table(gpointer widget, const SondeOutline *outline, const GArray *columns,
                        gboolean is_whole, const char *what) {
  const SondeSheet *sheet = sonde_tree_get_sheet(sonde_outline_get_tree(outline));
  guint statistics = 0;
  for (guint i = 0; i < columns->len; i++)
    statistics |= 1u << sonde_column_get_statistic(g_array_index(columns, guint, i));
  Table table = {sonde_outline_new(copy_tree(sonde_outline_get_tree(outline))),
                 is_whole ? sonde_metrics_list_columns(sheet->metrics, statistics)
                          : g_array_copy((GArray *)columns)};
  if (is_whole)
    sonde_outline_show_levels(table.outline, G_MAXUINT);
  else
    sonde_outline_follow(table.outline, outline, 0);
  g_autofree char *name = g_strconcat(what, ".csv", NULL);
  sonde_export(widget, sheet->costs->tree->database, name, write_table,
               g_memdup2(&table, sizeof table), free_table);
}

typedef struct {
  SondePicture picture;
  SondeScene scene;
} Drawing;

static void write_drawing(gpointer drawing, const SondeJob *, FILE *stream, GError **error) {
  sonde_write_picture(&((const Drawing *)drawing)->picture, stream, error);
}

static void free_drawing(gpointer data) {
  Drawing *self = data;
  SondePicture *picture = &self->picture;
  g_free((gpointer)picture->title);
  g_free((gpointer)picture->matches);
  g_clear_pointer(&picture->palette, sonde_palette_unref);
  g_clear_pointer(&picture->callees, sonde_tree_free);
  g_clear_pointer(&picture->plot, sonde_plot_unref);
  sonde_scene_clear(&self->scene);
  g_free(self);
}

void sonde_export_picture(gpointer widget, const SondeCosts *costs, const SondePicture *given,
                          const char *subject, const char *what, const char *format) {
  Drawing *self = g_new0(Drawing, 1);
  SondePicture *picture = &self->picture;
  *picture = *given;
  picture->is_svg = g_str_equal(format, "svg");
  picture->width = SONDE_USUAL_PICTURE_WIDTH;
  picture->height = SONDE_USUAL_PICTURE_HEIGHT;
  picture->title = sonde_dup_picture_title(costs, subject);
  picture->matches = g_memdup2(given->matches, costs->tree->n_scopes);
  picture->palette = given->palette ? sonde_palette_ref(given->palette) : NULL;
  picture->plot = given->plot ? sonde_plot_ref(given->plot) : NULL;
  if (given->callees) {
    picture->callees = copy_tree(given->callees);
    picture->zoom =
        sonde_tree_find_counterpart(picture->callees, given->callees, given->zoom, NULL);
  }
  if (given->scene) {
    self->scene = sonde_scene_copy(given->scene);
    picture->scene = &self->scene;
  }
  g_autofree char *name = g_strconcat(what, ".", format, NULL);
  sonde_export(widget, costs->tree->database, name, write_drawing, self, free_drawing);
}
