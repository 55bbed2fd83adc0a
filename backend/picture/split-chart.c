// Where the time went: a bar for each activity, with its name and its share above it.
#include "chart.h"

#include "insight/overview.h"

#include <math.h>

enum { LINE = 18, BAR = 8 };

static double get_step(const SondeChart *chart) {
  return chart->box.height / MAX(chart->listing->rows->len, 1);
}

static void draw(const SondeInk *ink, const SondeChart *chart) {
  for (guint row = 0; row < chart->listing->rows->len; row++) {
    const SondeListingRow *values = sonde_listing_get(chart->listing, row);
    double share = values->cells[SONDE_SPLIT_SHARE].number;
    SondeBox line = {chart->box.x, round(chart->box.y + row * get_step(chart)), chart->box.width,
                     LINE},
             bar = {line.x, line.y + LINE + 2, line.width, BAR};
    g_autofree char *percent = sonde_listing_format(chart->listing, row, SONDE_SPLIT_SHARE);
    sonde_ink_write(ink, values->cells[SONDE_SPLIT_ACTIVITY].text, line, 0,
                    share > 0 ? ink->foreground : sonde_ink_get_dim(ink));
    sonde_ink_write(ink, percent, line, 1, ink->foreground);
    sonde_ink_fill(ink, bar, ink->foreground, (int)row == chart->lit ? 0.2 : 0.08);
    bar.width = ceil(bar.width * share);
    sonde_ink_fill(ink, bar, sonde_activity_get_colour(SONDE_ACTIVITY_COMPUTING + row), 1);
  }
}

static int find(const SondeChart *chart, double x, double y) {
  return chart->listing->rows->len && sonde_box_holds(chart->box, x, y)
             ? (int)((y - chart->box.y) / get_step(chart))
             : -1;
}

const SondeChartType sonde_split_chart = {draw, find};
