// Senders run down and receivers across. Where ranks outnumber pixels, a pixel shows its greatest.
#include "chart.h"

#include "query/traffic.h"
#include "query/wording.h"

#include <glib/gi18n.h>
#include <math.h>

enum { AXIS_POINTS = 40, LINE = 18, KEY_POINTS = 84, KEY_WIDTH = 12, GAP = 8 };

SondeBox sonde_matrix_get_square(const SondeChart *chart) {
  SondeBox box = chart->box;
  double side =
      floor(fmax(fmin(box.width - LINE - AXIS_POINTS - KEY_POINTS, box.height - 2 * LINE), 1));
  return (SondeBox){
      round(box.x + LINE + AXIS_POINTS + (box.width - LINE - AXIS_POINTS - KEY_POINTS - side) / 2),
      box.y + 2 * LINE, side, side};
}

static SondeBox place_pair(const SondeChart *chart, SondeBox square, guint row) {
  const SondeListingRow *pair = sonde_listing_get(chart->listing, row);
  double step = square.width / chart->side, gap = step >= 8;
  double x = (pair->cells[SONDE_PAIR_TO].number - chart->first_to) * step,
         y = (pair->cells[SONDE_PAIR_FROM].number - chart->first_from) * step;
  return (SondeBox){square.x + floor(x), square.y + floor(y),
                    fmax(floor(x + step) - floor(x) - gap, 1),
                    fmax(floor(y + step) - floor(y) - gap, 1)};
}

static SondeColour get_colour(const SondeInk *ink, double share) {
  return sonde_mix_colours(SONDE_ACCENT_COLOUR, ink->background, 0.2 + 0.8 * share);
}

static void draw_cells(const SondeInk *ink, const SondeChart *chart, SondeBox square, double most) {
  gsize side = (gsize)square.width;
  g_autofree float *drawn = g_new0(float, side *side);
  for (guint row = 0; row < chart->listing->rows->len; row++) {
    SondeBox cell = place_pair(chart, square, row);
    double share = sonde_listing_get(chart->listing, row)->cells[SONDE_PAIR_BYTES].number / most;
    if (!sonde_box_holds((SondeBox){square.x - cell.width, square.y - cell.height,
                                    square.width + cell.width, square.height + cell.height},
                         cell.x, cell.y))
      continue;
    if (sonde_box_holds(square, cell.x, cell.y)) {
      float *before = &drawn[(gsize)(cell.y - square.y) * side + (gsize)(cell.x - square.x)];
      if (*before >= (float)(1 + share))
        continue;
      *before = (float)(1 + share);
    }
    sonde_ink_fill(ink, cell, get_colour(ink, share), 1);
  }
  if (chart->lit < 0)
    return;
  SondeBox cell = place_pair(chart, square, chart->lit);
  cairo_rectangle(ink->cairo, cell.x, cell.y, cell.width, cell.height);
  sonde_ink_use(ink, ink->foreground, 1);
  cairo_stroke(ink->cairo);
}

static void draw_axes(const SondeInk *ink, const SondeChart *chart, SondeBox square) {
  SondeColour dim = sonde_ink_get_dim(ink);
  double step = square.width / chart->side;
  gint64 every =
      (gint64)1 << (int)fmax(ceil(log2((chart->n_ranks > 100 ? 2.5 : 1.2) * LINE / step)), 0);
  for (int is_across = 0; is_across < 2; is_across++) {
    double first = is_across ? chart->first_to : chart->first_from;
    for (gint64 rank = (gint64)ceil((first - 0.5) / (double)every) * every;
         (double)rank + 0.5 < first + chart->side; rank += every) {
      g_autofree char *label = g_strdup_printf("%" G_GINT64_FORMAT, rank);
      double at = ((double)rank + 0.5 - first) * step;
      if (is_across)
        sonde_ink_write(
            ink, label,
            (SondeBox){square.x + at - AXIS_POINTS, square.y - LINE, 2 * AXIS_POINTS, LINE}, 0.5,
            dim);
      else
        sonde_ink_write(
            ink, label,
            (SondeBox){square.x - AXIS_POINTS - GAP, square.y + at - LINE / 2.0, AXIS_POINTS, LINE},
            1, dim);
    }
  }
  sonde_ink_write(ink, _("To rank"), (SondeBox){square.x, square.y - 2 * LINE, square.width, LINE},
                  0.5, dim);
  cairo_save(ink->cairo);
  cairo_translate(ink->cairo, square.x - AXIS_POINTS - LINE + (chart->n_ranks > 100 ? 0 : 2 * GAP),
                  square.y + square.height);
  cairo_rotate(ink->cairo, -G_PI / 2);
  sonde_ink_write(ink, _("From rank"), (SondeBox){0, 0, square.height, LINE}, 0.5, dim);
  cairo_restore(ink->cairo);
}

static void draw_key(const SondeInk *ink, SondeBox square, double most) {
  double x = square.x + square.width + 2 * GAP;
  for (int y = 0; y < (int)square.height; y++)
    sonde_ink_fill(ink, (SondeBox){x, square.y + y, KEY_WIDTH, 1},
                   get_colour(ink, 1 - y / square.height), 1);
  g_autofree char *top = sonde_format_value(round(most), "B");
  SondeBox label = {x + KEY_WIDTH + 4, square.y, KEY_POINTS - KEY_WIDTH - 2 * GAP, LINE};
  sonde_ink_write(ink, top, label, 0, sonde_ink_get_dim(ink));
  label.y += square.height - LINE;
  sonde_ink_write(ink, "0", label, 0, sonde_ink_get_dim(ink));
}

static void draw(const SondeInk *ink, const SondeChart *chart) {
  SondeBox square = sonde_matrix_get_square(chart);
  double most = 1;
  for (guint row = 0; row < chart->listing->rows->len; row++)
    most = fmax(most, sonde_listing_get(chart->listing, row)->cells[SONDE_PAIR_BYTES].number);
  sonde_ink_fill(ink, square, ink->foreground, 0.04);
  cairo_save(ink->cairo);
  cairo_rectangle(ink->cairo, square.x, square.y, square.width, square.height);
  cairo_clip(ink->cairo);
  draw_cells(ink, chart, square, most);
  cairo_restore(ink->cairo);
  draw_axes(ink, chart, square);
  draw_key(ink, square, most);
}

static int find(const SondeChart *chart, double x, double y) {
  SondeBox square = sonde_matrix_get_square(chart);
  int found = -1;
  for (guint row = 0; sonde_box_holds(square, x, y) && row < chart->listing->rows->len; row++)
    if (sonde_box_holds(place_pair(chart, square, row), x, y) &&
        (found < 0 || sonde_listing_get(chart->listing, row)->cells[SONDE_PAIR_BYTES].number >
                          sonde_listing_get(chart->listing, found)->cells[SONDE_PAIR_BYTES].number))
      found = (int)row;
  return found;
}

const SondeChartType sonde_matrix_chart = {draw, find};
