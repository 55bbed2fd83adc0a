// Where the time went: a ring with a part for each activity, beside their names and shares.
#include "chart.h"

#include "insight/overview.h"
#include "query/wording.h"

#include <math.h>

enum { LINE = 26, SWATCH = 10, GAP = 18, WIDEST_RING = 140, LEGEND_POINTS = 190, THICKNESS = 20 };

// The ring and the legend together stand in the middle.
static SondeBox get_ring(const SondeChart *chart) {
  SondeBox box = chart->box;
  double side = fmax(fmin(fmin(box.width - GAP - LEGEND_POINTS, box.height), WIDEST_RING), 0);
  return (SondeBox){round(box.x + (box.width - side - GAP - LEGEND_POINTS) / 2),
                    round(box.y + (box.height - side + LINE / 2.0) / 2), side, side};
}

static SondeBox get_line(const SondeChart *chart, guint row) {
  SondeBox ring = get_ring(chart);
  return (SondeBox){
      ring.x + ring.width + GAP,
      round(ring.y + ring.height / 2 + (row - chart->listing->rows->len / 2.0) * LINE),
      LEGEND_POINTS, LINE};
}

static double get_share(const SondeChart *chart, guint row) {
  return sonde_listing_get(chart->listing, row)->cells[SONDE_SPLIT_SHARE].number;
}

static void draw_legend(const SondeInk *ink, const SondeChart *chart, guint row,
                        SondeColour colour) {
  SondeBox line = get_line(chart, row);
  g_autofree char *name = sonde_listing_format(chart->listing, row, SONDE_SPLIT_ACTIVITY),
                  *percent = sonde_listing_format(chart->listing, row, SONDE_SPLIT_SHARE);
  sonde_ink_fill(ink, (SondeBox){line.x, line.y + (LINE - SWATCH) / 2.0, SWATCH, SWATCH}, colour,
                 1);
  line.width -= 2 * SWATCH + sonde_ink_write(ink, percent, line, 1, ink->foreground);
  line.x += 1.5 * SWATCH;
  sonde_ink_write(ink, name, line, 0, ink->foreground);
}

static void draw(const SondeInk *ink, const SondeChart *chart) {
  SondeBox ring = get_ring(chart);
  double radius = ring.width / 2, turn = -0.25;
  for (guint row = 0; row < chart->listing->rows->len; row++) {
    SondeColour colour = sonde_activity_get_colour(sonde_split_get_activity(chart->listing, row));
    sonde_ink_use(ink, colour, 1);
    cairo_set_line_width(ink->cairo, THICKNESS + ((int)row == chart->lit ? 6 : 0));
    cairo_arc(ink->cairo, ring.x + radius, ring.y + radius, fmax(radius - THICKNESS / 2.0, 0),
              2 * G_PI * turn, 2 * G_PI * (turn + get_share(chart, row)));
    cairo_stroke(ink->cairo);
    turn += get_share(chart, row);
    draw_legend(ink, chart, row, colour);
  }
  g_autofree char *total =
      sonde_format_value(sonde_listing_add_up(chart->listing, SONDE_SPLIT_SECONDS), "s");
  sonde_ink_write(ink, total, ring, 0.5, ink->foreground);
}

static int find(const SondeChart *chart, double x, double y) {
  SondeBox ring = get_ring(chart);
  double radius = ring.width / 2, across = x - ring.x - radius, up = ring.y + radius - y,
         turn = fmod(1 + atan2(across, up) / (2 * G_PI), 1);
  for (guint row = 0; row < chart->listing->rows->len; row++) {
    turn -= get_share(chart, row);
    if (hypot(across, up) <= radius ? turn < 0 : sonde_box_holds(get_line(chart, row), x, y))
      return (int)row;
  }
  return -1;
}

const SondeChartType sonde_split_chart = {draw, find};
