#include "timeline-image.h"

#include "query/spans.h"
#include "query/wording.h"

#include <glib/gi18n.h>
#include <math.h>

enum { LEAST_NAMED_WIDTH = 44, LEAST_NAMED_HEIGHT = 14, PADDING = 4, POINTS_PER_CHARACTER = 7 };

typedef struct {
  char *text;
  SondeBox box;
  SondeColour ground;
} Name;

static void clear_name(gpointer name) {
  g_free(((Name *)name)->text);
}

// The box is in pixels.
static gboolean has_room(const SondeTimelineImage *self, SondeBox box) {
  return self->order.has_names && box.width >= LEAST_NAMED_WIDTH * self->order.scale &&
         box.height >= LEAST_NAMED_HEIGHT * self->order.scale;
}

static guint count_characters(const SondeTimelineImage *self, SondeBox box) {
  return (guint)box.width / self->order.scale / POINTS_PER_CHARACTER;
}

static void add_name(SondeTimelineImage *self, char *text, SondeBox box, SondeColour ground) {
  double scale = self->order.scale;
  Name name = {
      text,
      {box.x / scale + PADDING, box.y / scale, box.width / scale - 2 * PADDING, box.height / scale},
      ground};
  g_array_append_val(self->names, name);
}

static void name_band(SondeTimelineImage *self, const SondeBand *band, const SondeProbes *probes,
                      SondeCell *cells) {
  const SondeLens *lens = self->order.scene.lens;
  sonde_scene_probe(&self->order.scene, band->row, probes, cells);
  for (guint start = 0, end = 0; start < probes->count; start = end) {
    guint32 key = sonde_lens_get_key(lens, cells[start]);
    guint n_pale = 0;
    for (; end < probes->count && sonde_lens_get_key(lens, cells[end]) == key; end++)
      n_pale += sonde_cell_is_waiting(cells[end]) ||
                lens->shade_by_context[sonde_cell_get_context(cells[end])] >= SONDE_DIMMED;
    SondeBox box = {start, band->top, end - start, band->bottom - band->top};
    if (key && has_room(self, box))
      add_name(self, sonde_lens_dup_label(lens, key, count_characters(self, box)), box,
               n_pale * 2 > end - start ? self->order.background
                                        : sonde_lens_get_key_colour(lens, key));
  }
}

static void paint_rows(SondeTimelineImage *self, const SondeCanvas *canvas) {
  const SondeScene *scene = &self->order.scene;
  self->bands = sonde_plan_bands(scene, canvas->height, canvas->scale);
  sonde_paint_bands(scene, self->bands, canvas);
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns, canvas->width);
  g_autofree SondeCell *cells = g_new(SondeCell, canvas->width);
  for (guint i = 0; i < self->bands->len; i++) {
    const SondeBand *band = &g_array_index(self->bands, SondeBand, i);
    if (has_room(self, (SondeBox){0, 0, canvas->width, band->bottom - band->top}))
      name_band(self, band, probes, cells);
  }
}

static void keep_span(const SondeSpan *span, gboolean is_closed, gpointer spans) {
  if (is_closed)
    g_array_append_vals(spans, span, 1);
}

static void paint_depths(SondeTimelineImage *self, const SondeCanvas *canvas) {
  enum { TALLEST_POINTS = 20, LEVELS_BELOW_DEPTH = 3 };
  const SondeScene *scene = &self->order.scene;
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns, canvas->width);
  g_autofree SondeCell *cells = g_new0(SondeCell, canvas->width);
  g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(SondeSpan));
  if (self->order.row < scene->rows->len)
    sonde_scene_probe(scene, self->order.row, probes, cells);
  SondeSpanner spanner = {scene->lens->tree, canvas->height, keep_span, spans};
  for (int x = 0; x < canvas->width; x++)
    sonde_spanner_move(&spanner, x, cells[x]);
  sonde_spanner_finish(&spanner, canvas->width);

  // Deep stacks must not squeeze the usual ones, so they are cut off.
  g_autofree double *widths = g_new0(double, canvas->height + 1);
  for (guint i = 0; i < spans->len; i++)
    widths[g_array_index(spans, SondeSpan, i).depth] +=
        g_array_index(spans, SondeSpan, i).end - g_array_index(spans, SondeSpan, i).start;
  int n_levels = 1,
      most_levels = (int)MIN(scene->lens->focus.depth, G_MAXINT16) + LEVELS_BELOW_DEPTH;
  while (n_levels <
             MIN(canvas->height,
                 MAX(most_levels, canvas->height / canvas->scale / LEAST_NAMED_HEIGHT - 1)) &&
         widths[n_levels] > 0.1 * widths[0])
    n_levels++;
  int level = CLAMP(canvas->height / (n_levels + 1), 1, TALLEST_POINTS * canvas->scale);
  self->level_points = (double)level / canvas->scale;
  sonde_canvas_fill(canvas, 0, 0, canvas->width, canvas->height, canvas->background, FALSE);
  for (guint i = 0; i < spans->len; i++) {
    const SondeSpan *span = &g_array_index(spans, SondeSpan, i);
    SondeBox box = {span->start, (double)span->depth * level, span->end - span->start, level};
    SondeColour colour = sonde_palette_get(scene->lens->palette, span->scope);
    sonde_canvas_fill(canvas, (int)box.x, (int)box.y, (int)span->end,
                      (int)box.y + level - (level > 5), colour, !span->scope);
    if (has_room(self, box) && box.y + level <= canvas->height)
      add_name(self,
               span->scope ? sonde_scope_dup_label(&scene->lens->tree->scopes[span->scope],
                                                   count_characters(self, box))
                           : g_strdup(_("waiting")),
               box, span->scope ? colour : canvas->background);
  }
}

static cairo_surface_t *new_surface(const SondeTimelineOrder *order, int points,
                                    SondeCanvas *canvas) {
  enum { MOST_PIXELS = 32767 };
  static const cairo_user_data_key_t owner;
  int width = CLAMP(points * order->scale, 1, MOST_PIXELS),
      height = CLAMP(order->height * order->scale, 1, MOST_PIXELS);
  *canvas = (SondeCanvas){
      g_new(guint32, (gsize)width * height), width, height, width, order->scale, order->background};
  cairo_surface_t *surface = cairo_image_surface_create_for_data(
      (guint8 *)canvas->pixels, CAIRO_FORMAT_RGB24, width, height, width * (int)sizeof(guint32));
  cairo_surface_set_user_data(surface, &owner, canvas->pixels, g_free);
  return surface;
}

SondeTimelineImage *sonde_timeline_image_new(const SondeTimelineOrder *order) {
  SondeTimelineImage *self = g_new0(SondeTimelineImage, 1);
  self->order = *order;
  self->order.scene = sonde_scene_copy(&order->scene);
  self->names = g_array_new(FALSE, FALSE, sizeof(Name));
  g_array_set_clear_func(self->names, clear_name);
  SondeCanvas canvas;
  self->surface = new_surface(order, order->width, &canvas);
  if (order->kind == SONDE_TIMELINE_ROWS)
    paint_rows(self, &canvas);
  else if (order->kind == SONDE_TIMELINE_SUMMARY)
    sonde_paint_summary(&order->scene, &canvas);
  else
    paint_depths(self, &canvas);
  cairo_surface_mark_dirty(self->surface);
  if (self->bands && order->has_names) {
    self->totals = new_surface(order, SONDE_TOTALS_POINTS, &canvas);
    sonde_paint_totals(&order->scene, self->bands, &canvas);
    cairo_surface_mark_dirty(self->totals);
    self->arrows = sonde_arrows_new(&order->scene, order->width, order->height);
  }
  return self;
}

void sonde_timeline_image_free(SondeTimelineImage *self) {
  sonde_scene_clear(&self->order.scene);
  cairo_surface_destroy(self->surface);
  cairo_surface_destroy(self->totals);
  g_clear_pointer(&self->bands, g_array_unref);
  g_clear_pointer(&self->arrows, sonde_arrows_free);
  g_array_unref(self->names);
  g_free(self);
}

// Stretches a surface over `place`, which counts from the corner of `box`, and cuts it to that.
static void stretch(cairo_t *cairo, cairo_surface_t *surface, SondeBox place, SondeBox box) {
  enum { MOST_STRETCH = 64 };
  // Cairo's fixed-point numbers hold only so much.
  if (!sonde_box_holds((SondeBox){1, 1, MOST_STRETCH * box.width, MOST_STRETCH * box.height},
                       place.width, place.height) ||
      !sonde_box_holds((SondeBox){-place.width, -place.height, place.width + box.width,
                                  place.height + box.height},
                       place.x, place.y))
    return;
  cairo_save(cairo);
  cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
  cairo_clip(cairo);
  cairo_translate(cairo, box.x + place.x, box.y + place.y);
  cairo_scale(cairo, place.width / cairo_image_surface_get_width(surface),
              place.height / cairo_image_surface_get_height(surface));
  cairo_set_source_surface(cairo, surface, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
  cairo_paint(cairo);
  cairo_restore(cairo);
}

void sonde_timeline_image_draw(const SondeTimelineImage *self, const SondeInk *ink, SondeBox box,
                               const SondeViewport *now) {
  const SondeViewport *own = &self->order.scene.viewport;
  gboolean has_rows = self->order.kind == SONDE_TIMELINE_ROWS;
  double per_ns = box.width / (now->to_ns - now->from_ns),
         per_row = box.height / (now->end_row - now->first_row);
  SondeBox place = {round((own->from_ns - now->from_ns) * per_ns),
                    has_rows ? round((own->first_row - now->first_row) * per_row) : 0,
                    round((own->to_ns - own->from_ns) * per_ns),
                    has_rows ? round((own->end_row - own->first_row) * per_row) : box.height};
  stretch(ink->cairo, self->surface, place, box);
  if (self->totals)
    stretch(
        ink->cairo, self->totals, (SondeBox){0, place.y, SONDE_TOTALS_POINTS, place.height},
        (SondeBox){box.x + box.width + SONDE_TOTALS_GAP, box.y, SONDE_TOTALS_POINTS, box.height});
  gboolean is_sharp = sonde_viewport_equal(own, now) && box.width == self->order.width &&
                      box.height == self->order.height;
  for (guint i = 0; is_sharp && i < self->names->len; i++) {
    Name name = g_array_index(self->names, Name, i);
    name.box.x += box.x;
    name.box.y += box.y;
    sonde_ink_write(ink, name.text, name.box, 0,
                    name.ground == ink->background
                        ? sonde_mix_colours(ink->foreground, ink->background, 0.8)
                        : sonde_contrast_colour(name.ground));
  }
  if (self->arrows)
    sonde_arrows_draw(self->arrows, ink, box, now);
}
