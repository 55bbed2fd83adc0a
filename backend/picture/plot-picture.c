#include "plot-picture.h"

#include <math.h>

enum { LEFT = 62, RIGHT = 12, TOP = 10, BOTTOM = 22, GAP = 6, LINE = 16 };

static SondeBox get_area(SondeBox box) {
  return (SondeBox){box.x + LEFT, box.y + TOP, fmax(box.width - LEFT - RIGHT, 1),
                    fmax(box.height - TOP - BOTTOM, 1)};
}

static double get_height(const SondePlot *plot, guint bar) {
  return g_array_index(plot->bars, SondeBar, bar).height;
}

// Where bars outnumber points, a column holds several.
static guint count_columns(const SondePlot *plot, SondeBox area) {
  return MIN(plot->bars->len, (guint)area.width);
}

static guint get_first_bar(const SondePlot *plot, SondeBox area, guint column) {
  return (guint)((guint64)column * plot->bars->len / count_columns(plot, area));
}

int sonde_find_bar(const SondePlot *plot, SondeBox box, double x) {
  SondeBox area = get_area(box);
  if (!plot->bars->len || x < area.x || x >= area.x + area.width)
    return -1;
  guint column = (guint)((x - area.x) / area.width * count_columns(plot, area));
  guint tallest = get_first_bar(plot, area, column);
  for (guint bar = tallest; bar < get_first_bar(plot, area, column + 1); bar++)
    tallest = get_height(plot, bar) > get_height(plot, tallest) ? bar : tallest;
  return (int)tallest;
}

typedef struct {
  SondeBox area;
  double least, most, step;
} Scale;

static Scale make_scale(const SondePlot *plot, SondeBox area) {
  enum { POINTS_PER_STEP = 30 };
  double least = 0, most = 0;
  for (guint bar = 0; bar < plot->bars->len; bar++) {
    least = fmin(least, get_height(plot, bar));
    most = fmax(most, get_height(plot, bar));
  }
  most += least == most;
  double step =
      sonde_round_step((most / 2 - least / 2) / fmax(area.height / POINTS_PER_STEP, 1) * 2);
  step = plot->kind == SONDE_PLOT_HISTOGRAM ? fmax(step, 1) : step;
  return (Scale){area, least, most, step};
}

static double get_y(const Scale *scale, double value) {
  return round(scale->area.y +
               scale->area.height * (scale->most - value) / (scale->most - scale->least));
}

static void draw_grid(const SondeInk *ink, const SondePlot *plot, const Scale *scale) {
  enum { MOST_LINES = 100 };
  double first = ceil(scale->least / scale->step);
  for (int i = 0; i < MOST_LINES && (first + i) * scale->step <= scale->most; i++) {
    double value = (first + i) * scale->step + 0.0, y = get_y(scale, value);
    g_autofree char *label = plot->kind == SONDE_PLOT_HISTOGRAM
                                 ? g_strdup_printf("%.0f", value)
                                 : sonde_plot_format_height(plot, value);
    sonde_ink_fill(ink, (SondeBox){scale->area.x, y, scale->area.width, 1}, ink->foreground,
                   value == 0 ? 0.35 : 0.1);
    sonde_ink_write(ink, label, (SondeBox){scale->area.x - LEFT, y - LINE / 2.0, LEFT - GAP, LINE},
                    1, sonde_ink_get_dim(ink));
  }
}

static void draw_bars(const SondeInk *ink, const SondePlot *plot, const Scale *scale,
                      SondeColour colour, int lit) {
  enum { WIDEST = 56 };
  guint n_columns = count_columns(plot, scale->area);
  double pitch = scale->area.width / n_columns, zero = get_y(scale, 0);
  double gap = pitch < 4                            ? 0
               : plot->kind == SONDE_PLOT_HISTOGRAM ? 1
                                                    : fmax(round(pitch / 5), round(pitch - WIDEST));
  for (guint column = 0; column < n_columns; column++) {
    guint first = get_first_bar(plot, scale->area, column),
          end = get_first_bar(plot, scale->area, column + 1);
    double least = NAN, most = NAN;
    for (guint bar = first; bar < end; bar++) {
      least = fmin(least, get_height(plot, bar));
      most = fmax(most, get_height(plot, bar));
    }
    double left = round(scale->area.x + column * pitch),
           width = round(scale->area.x + (column + 1) * pitch) - left;
    if (lit >= (int)first && lit < (int)end)
      sonde_ink_fill(ink, (SondeBox){left, scale->area.y, width, scale->area.height},
                     ink->foreground, 0.08);
    for (int layer = 0; layer < 2 && !isnan(most); layer++)
      sonde_ink_fill(ink,
                     (SondeBox){left + floor(gap / 2), zero, width - gap,
                                get_y(scale, layer ? least : most) - zero},
                     colour, layer ? 1 : 0.6);
  }
}

static void draw_labels(const SondeInk *ink, const SondePlot *plot, SondeBox area) {
  guint count = plot->bars->len;
  gboolean has_bins = plot->kind == SONDE_PLOT_HISTOGRAM;
  double pitch = area.width / count, room = 0;
  for (guint i = 0; i < 4; i++) {
    g_autofree char *label =
        sonde_plot_dup_label(plot, (guint)((guint64)(count - 1) * i / 3), TRUE);
    room = fmax(room, sonde_ink_measure(ink, label) + 2 * GAP);
  }
  for (guint bar = 0; bar < count; bar += (guint)sonde_round_step(fmax(room / pitch, 1))) {
    g_autofree char *label = sonde_plot_dup_label(plot, bar, TRUE);
    double x = area.x + (bar + (has_bins && count > 1 ? 0 : 0.5)) * pitch;
    if (x + room / 2 - GAP <= area.x + area.width + RIGHT)
      sonde_ink_write(ink, label,
                      (SondeBox){x - room, area.y + area.height + 2, 2 * room, BOTTOM - 2}, 0.5,
                      sonde_ink_get_dim(ink));
  }
}

static void draw_mean(const SondeInk *ink, const SondePlot *plot, const Scale *scale) {
  cairo_save(ink->cairo);
  cairo_set_dash(ink->cairo, (double[]){4, 3}, 2, 0);
  cairo_set_line_width(ink->cairo, 1);
  cairo_move_to(ink->cairo, scale->area.x,
                get_y(scale, plot->statistics[SONDE_STATISTIC_MEAN]) + 0.5);
  cairo_rel_line_to(ink->cairo, scale->area.width, 0);
  sonde_ink_use(ink, ink->foreground, 0.7);
  cairo_stroke(ink->cairo);
  cairo_restore(ink->cairo);
}

void sonde_draw_plot(const SondeInk *ink, const SondePlot *plot, SondeBox box, SondeColour colour,
                     int lit) {
  if (!plot->bars->len)
    return;
  Scale scale = make_scale(plot, get_area(box));
  draw_grid(ink, plot, &scale);
  draw_bars(ink, plot, &scale, colour, lit);
  draw_labels(ink, plot, scale.area);
  if (plot->kind != SONDE_PLOT_HISTOGRAM && plot->bars->len > 1)
    draw_mean(ink, plot, &scale);
}
