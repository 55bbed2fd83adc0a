#include "cost-gutter.h"

#include "query/wording.h"
#include "toolkit.h"
#include "views/cell-text.h"

#include <glib/gi18n.h>
#include <math.h>

struct _SondeCostGutter {
  GtkSourceGutterRenderer parent_instance;
  GArray *costs;
  SondeSheet *sheet;
  guint column;
  double dearest; // Its bar fills the gutter.
};

G_DEFINE_FINAL_TYPE(SondeCostGutter, sonde_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

void sonde_cost_gutter_show(SondeCostGutter *self, GArray *costs, SondeSheet *sheet, guint metric) {
  g_clear_pointer(&self->costs, g_array_unref);
  g_clear_pointer(&self->sheet, sonde_sheet_unref);
  self->costs = costs ? g_array_ref(costs) : NULL;
  self->sheet = costs ? sonde_sheet_ref(sheet) : NULL;
  self->column = sonde_column(metric, SONDE_INCLUSIVE);
  self->dearest = 0;
  for (guint i = 0; costs && i < costs->len; i++)
    self->dearest = fmax(self->dearest, g_array_index(costs, SondeLineCost, i).total);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *picture,
                          GtkSourceGutterLines *lines, guint line) {
  SondeCostGutter *self = SONDE_COST_GUTTER(renderer);
  const SondeLineCost *cost = self->costs ? sonde_find_line_cost(self->costs, line + 1) : NULL;
  if (!cost)
    return;
  double y, height;
  sonde_get_line_extent(lines, line, &y, &height);
  double width = gtk_widget_get_width(GTK_WIDGET(self)),
         own = ceil(width * cost->own / self->dearest);
  sonde_append_bar(picture, (SondeBox){0, y + 1, own, height - 2}, SONDE_EXCLUSIVE);
  sonde_append_bar(
      picture, (SondeBox){own, y + 1, ceil(width * cost->total / self->dearest) - own, height - 2},
      SONDE_INCLUSIVE);
  g_autofree char *share =
      sonde_format_percent(sonde_sheet_get_share(self->sheet, self->column, cost->total));
  sonde_append_text(picture, GTK_WIDGET(self), share, (SondeBox){0, y, width - 3, height}, 1,
                    FALSE);
}

static gboolean query_tooltip(GtkWidget *widget, int, int y, gboolean, GtkTooltip *tooltip) {
  SondeCostGutter *self = SONDE_COST_GUTTER(widget);
  GtkTextView *view =
      GTK_TEXT_VIEW(gtk_source_gutter_renderer_get_view(GTK_SOURCE_GUTTER_RENDERER(self)));
  GtkTextIter at;
  gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_LEFT, 0, y, NULL, &y);
  gtk_text_view_get_line_at_y(view, &at, y, NULL);
  const SondeLineCost *cost =
      self->costs ? sonde_find_line_cost(self->costs, gtk_text_iter_get_line(&at) + 1) : NULL;
  if (!cost)
    return FALSE;
  guint as_plain = sonde_column_with(self->column, SONDE_STATISTIC_MAX);
  g_autofree char *total = sonde_sheet_format(self->sheet, as_plain, cost->total),
                  *own = sonde_sheet_format(self->sheet, as_plain, cost->own);
  g_autofree char *text = g_strdup_printf(
      cost->own < cost->total
          ? _("%s on all call paths: %s with its calls, %s in its own and inlined code")
          : _("%s on all call paths: %s%.0s"),
      self->sheet->metrics->all[self->column / 2].name, total, own);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int, int *least, int *natural,
                    int *, int *) {
  *least = *natural =
      orientation == GTK_ORIENTATION_HORIZONTAL ? (int)(4.1 * sonde_get_em(widget)) : 0;
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_COST_GUTTER(object)->costs, g_array_unref);
  g_clear_pointer(&SONDE_COST_GUTTER(object)->sheet, sonde_sheet_unref);
  G_OBJECT_CLASS(sonde_cost_gutter_parent_class)->finalize(object);
}

static void sonde_cost_gutter_class_init(SondeCostGutterClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->measure = measure;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = snapshot_line;
}

static void sonde_cost_gutter_init(SondeCostGutter *self) {
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
  gtk_widget_add_css_class(GTK_WIDGET(self), "cost-gutter");
}
