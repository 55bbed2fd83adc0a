#include "tracks-view.h"

#include "picture/timeline-axes.h"
#include "query/tracks.h"
#include "query/wording.h"
#include "toolkit.h"
#include "trace-canvas.h"

#include <glib/gi18n.h>
#include <math.h>

enum { TRACK_POINTS = 30, GAP = 4, STEP_POINTS = 2, N_COLUMNS = SONDE_TRACK_HEAP + 1 };

struct _SondeTracksView {
  GtkDrawingArea parent_instance;
  SondeTimeline *timeline;
  gboolean has[N_COLUMNS];
  SondeListing *tracks;
  SondeWork listing;
};

G_DEFINE_FINAL_TYPE(SondeTracksView, sonde_tracks_view, GTK_TYPE_DRAWING_AREA)

static SondeBox get_area(SondeTracksView *self) {
  SondeBox area = sonde_place_rows((SondeBox){0, 0, gtk_widget_get_width(GTK_WIDGET(self))},
                                   &self->timeline->scene.viewport);
  return (SondeBox){area.x, 0, area.width, TRACK_POINTS};
}

// I/O is a rate, so that it does not change with the zoom.
static double get_value(const SondeListing *tracks, guint row, guint column) {
  const SondeListingRow *step = sonde_listing_get(tracks, row);
  return step->cells[column].number /
         (column == SONDE_TRACK_HEAP
              ? 1
              : step->cells[SONDE_TRACK_TO].number - step->cells[SONDE_TRACK_FROM].number);
}

static char *format_value(double value, guint column) {
  return value < 1 ? g_strdup("0")
                   : sonde_format_value(round(value), column == SONDE_TRACK_HEAP ? "B" : "B/s");
}

static void draw_track(SondeTracksView *self, const SondeInk *ink, SondeBox area, guint column) {
  static const SondeColour colours[] = {[SONDE_TRACK_READ] = 0xffa348,
                                        [SONDE_TRACK_WRITTEN] = 0xe66100,
                                        [SONDE_TRACK_HEAP] = 0x2190a4};
  const SondeViewport *viewport = &self->timeline->scene.viewport;
  const SondeListing *tracks = self->tracks;
  double most = 0;
  for (guint row = 0; row < tracks->rows->len; row++)
    most = fmax(most, get_value(tracks, row, column));
  sonde_ink_fill(ink, area, ink->foreground, 0.05);
  for (guint row = 0; row < tracks->rows->len; row++) {
    const SondeListingRow *step = sonde_listing_get(tracks, row);
    double left =
        fmax(round(sonde_x_at(viewport, area, step->cells[SONDE_TRACK_FROM].number * 1e9)), area.x);
    double right = fmin(round(sonde_x_at(viewport, area, step->cells[SONDE_TRACK_TO].number * 1e9)),
                        area.x + area.width);
    double height = ceil(get_value(tracks, row, column) / most * area.height);
    if (height > 0 && left < right)
      sonde_ink_fill(ink, (SondeBox){left, area.y + area.height - height, right - left, height},
                     colours[column], 1);
  }
  g_autofree char *top = format_value(most, column);
  sonde_ink_write(ink, _(tracks->columns[column].label),
                  (SondeBox){0, area.y, area.x - 8, area.height}, 1, sonde_ink_get_dim(ink));
  sonde_ink_write(ink, top,
                  (SondeBox){area.x + area.width + SONDE_TOTALS_GAP, area.y, SONDE_TOTALS_POINTS,
                             area.height / 2},
                  0, sonde_ink_get_dim(ink));
}

static void draw(GtkDrawingArea *widget, cairo_t *cairo, int, int, gpointer) {
  SondeTracksView *self = SONDE_TRACKS_VIEW(widget);
  if (!self->tracks)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  const SondeSelection *selection = &self->timeline->run->selection;
  SondeBox area = get_area(self);
  for (guint column = 0; column < N_COLUMNS; column++) {
    if (!self->has[column])
      continue;
    draw_track(self, &ink, area, column);
    if (selection->has_time)
      sonde_draw_time_selection(&ink, &self->timeline->scene.viewport, area,
                                (double)selection->from_ns, (double)selection->to_ns);
    area.y += TRACK_POINTS + GAP;
  }
}

static gboolean query_tooltip(GtkWidget *widget, int x, int, gboolean, GtkTooltip *tooltip) {
  SondeTracksView *self = SONDE_TRACKS_VIEW(widget);
  if (!self->tracks || !self->tracks->rows->len || !sonde_box_holds(get_area(self), x, 0))
    return FALSE;
  guint row = (guint)((x - get_area(self).x) / get_area(self).width * self->tracks->rows->len);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint column = 0; column < N_COLUMNS; column++) {
    g_autofree char *value =
        self->has[column] ? format_value(get_value(self->tracks, row, column), column) : NULL;
    if (value)
      g_string_append_printf(text, "%s%s: %s", text->len ? "\n" : "",
                             _(self->tracks->columns[column].label), value);
  }
  gtk_tooltip_set_text(tooltip, text->str);
  return TRUE;
}

typedef struct {
  SondeScene scene;
  guint n_steps;
  SondeListing *tracks;
} Order;

static void list_tracks(gpointer data, const SondeJob *) {
  Order *order = data;
  const SondeViewport *viewport = &order->scene.viewport;
  g_autoptr(GArray) profiles = sonde_scene_list_profiles(&order->scene);
  order->tracks = sonde_list_tracks(
      order->scene.lens->tree->database,
      &(SondeRegion){profiles, (guint64)viewport->from_ns, (guint64)viewport->to_ns},
      order->n_steps);
}

static void on_listed(gpointer owner, gpointer data) {
  SondeTracksView *self = owner;
  g_clear_pointer(&self->tracks, sonde_listing_free);
  self->tracks = g_steal_pointer(&((Order *)data)->tracks);
  gtk_widget_queue_draw(owner);
}

static void free_order(gpointer data) {
  Order *order = data;
  sonde_scene_clear(&order->scene);
  g_clear_pointer(&order->tracks, sonde_listing_free);
  g_free(order);
}

static void order_tracks(SondeTracksView *self) {
  static const SondeWorkType type = {list_tracks, on_listed, free_order, .is_never_stale = TRUE};
  if (!self->timeline->scene.lens)
    return;
  Order order = {sonde_scene_copy(&self->timeline->scene),
                 (guint)get_area(self).width / STEP_POINTS + 1};
  sonde_work_start(&self->listing, self, &type, g_memdup2(&order, sizeof order));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void sonde_tracks_view_show(SondeTracksView *self, SondeTimeline *timeline) {
  int count = 0;
  for (guint column = SONDE_TRACK_READ; column < N_COLUMNS; column++)
    count += self->has[column] = sonde_has_track(timeline->run->database, column);
  gtk_widget_set_visible(GTK_WIDGET(self), count > 0);
  if (!count)
    return;
  gtk_drawing_area_set_content_height(GTK_DRAWING_AREA(self), count * (TRACK_POINTS + GAP));
  self->timeline = g_object_ref(timeline);
  sonde_follow(timeline, "changed", order_tracks, self);
  sonde_follow(timeline, "moved", order_tracks, self);
  sonde_follow(self, "resize", order_tracks, self);
  sonde_follow(timeline->run, "request-changed", gtk_widget_queue_draw, self);
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_TRACKS_VIEW(object)->tracks, sonde_listing_free);
  g_clear_object(&SONDE_TRACKS_VIEW(object)->timeline);
  G_OBJECT_CLASS(sonde_tracks_view_parent_class)->finalize(object);
}

static void sonde_tracks_view_class_init(SondeTracksViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  GTK_WIDGET_CLASS(class)->query_tooltip = query_tooltip;
}

static void sonde_tracks_view_init(SondeTracksView *self) {
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
}
