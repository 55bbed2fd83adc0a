// Charts of a listing whose rows lie along an axis, as stacked bars or as lines.
#include "chart.h"

#include "insight/study/scaling.h"
#include "query/balance.h"
#include "query/traffic.h"
#include "query/wording.h"
#include "timeline-axes.h"

#include <glib/gi18n.h>
#include <math.h>

enum { AXIS_POINTS = 56, LINE = 18, LEGEND_POINTS = 28, SWATCH = 10, WIDEST_STEP = 96 };

// The columns from `first` up to `end` are stacked.
typedef struct {
  guint first, end;
  const SondeColour *colours;
  double top; // The value of a full bar.
  gboolean shows_rest;
  char *(*dup_label)(const SondeListing *listing, guint row); // Or NULL.
} Stacking;

static SondeBox get_area(const SondeChart *chart) {
  SondeBox box = chart->box;
  return (SondeBox){box.x + AXIS_POINTS, box.y + LEGEND_POINTS + LINE / 2.0,
                    fmax(box.width - AXIS_POINTS, 1),
                    fmax(box.height - LEGEND_POINTS - 1.5 * LINE - 4, 1)};
}

static double get_step(const SondeChart *chart) {
  return get_area(chart).width / MAX(chart->listing->rows->len, 1);
}

static double add_legend_entry(const SondeInk *ink, SondeBox line, const char *label,
                               SondeColour colour) {
  sonde_ink_fill(ink, (SondeBox){line.x, line.y + (LINE - SWATCH) / 2.0, SWATCH, SWATCH}, colour,
                 1);
  return 3 * SWATCH + sonde_ink_write(ink, label,
                                      (SondeBox){line.x + 1.5 * SWATCH, line.y, line.width, LINE},
                                      0, ink->foreground);
}

static SondeColour get_rest_colour(const SondeInk *ink) {
  return sonde_mix_colours(ink->foreground, ink->background, 0.1);
}

static void draw_frame(const SondeInk *ink, const SondeChart *chart, const Stacking *stacking) {
  SondeBox area = get_area(chart), line = {area.x, chart->box.y, area.width};
  const SondeListingColumn *columns = chart->listing->columns;
  for (guint column = stacking->first; column < stacking->end; column++)
    if (sonde_listing_shows(chart->listing, column))
      line.x += add_legend_entry(ink, line, _(columns[column].label),
                                 stacking->colours[column - stacking->first]);
  if (stacking->shows_rest)
    add_legend_entry(ink, line, _("Not running"), get_rest_colour(ink));
  const char *unit = columns[stacking->first].unit;
  gboolean is_share = g_str_equal(unit, SONDE_SHARE_UNIT);
  unit = g_str_equal(unit, SONDE_RATIO_UNIT) ? "" : unit;
  double step =
      sonde_round_step(fmax(stacking->top / fmax(area.height / (2 * LINE), 1), *unit ? 1e-9 : 1));
  for (int i = 0; i * step <= stacking->top; i++) {
    double y = round(area.y + area.height * (1 - i * step / stacking->top));
    g_autofree char *label = is_share ? g_strdup_printf(_("%.0f%%"), 100 * i * step)
                             : i      ? sonde_format_value(i * step, unit)
                                      : g_strdup("0");
    sonde_ink_fill(ink, (SondeBox){area.x, y, area.width, 1}, ink->foreground, i ? 0.1 : 0.3);
    sonde_ink_write(ink, label, (SondeBox){chart->box.x, y - LINE / 2.0, AXIS_POINTS - 8, LINE}, 1,
                    sonde_ink_get_dim(ink));
  }
}

static void draw_bar(const SondeInk *ink, const SondeChart *chart, const Stacking *stacking,
                     guint row) {
  SondeBox area = get_area(chart);
  double step = get_step(chart), width = step < 4 ? step : fmin(step * 0.8, WIDEST_STEP),
         x = area.x + row * step + (step - width) / 2;
  double left = step < 1 ? x : round(x), right = step < 1 ? x + width : round(x + width),
         bottom = area.y + area.height, sum = 0;
  if ((int)row == chart->lit)
    sonde_ink_fill(ink, (SondeBox){left - 3, area.y - 3, right - left + 6, area.height + 3},
                   ink->foreground, 0.15);
  if (stacking->shows_rest)
    sonde_ink_fill(ink, (SondeBox){left, area.y, right - left, area.height}, get_rest_colour(ink),
                   1);
  for (guint column = stacking->first; column < stacking->end; column++) {
    double value = sonde_listing_get(chart->listing, row)->cells[column].number;
    sum += value;
    double top = fmin(round(area.y + area.height * (1 - fmin(sum / stacking->top, 1))),
                      bottom - (value > 0 && !stacking->shows_rest));
    sonde_ink_fill(ink, (SondeBox){left, top, right - left, bottom - top},
                   stacking->colours[column - stacking->first], 1);
    bottom = top;
  }
}

static void draw_labels(const SondeInk *ink, const SondeChart *chart, const Stacking *stacking) {
  guint count = chart->listing->rows->len;
  SondeBox area = get_area(chart);
  g_autofree char *last = stacking->dup_label(chart->listing, count - 1);
  double step = get_step(chart), room = fmax(sonde_ink_measure(ink, last) + LINE, 2.5 * LINE);
  for (guint row = 0, every = 1u << (int)fmax(ceil(log2(room / step)), 0); row < count;
       row += every) {
    g_autofree char *label = stacking->dup_label(chart->listing, row);
    sonde_ink_write(
        ink, label,
        (SondeBox){area.x + (row + 0.5) * step - room, area.y + area.height + 4, 2 * room, LINE},
        0.5, sonde_ink_get_dim(ink));
  }
}

static void draw_bars(const SondeInk *ink, const SondeChart *chart, const Stacking *stacking) {
  if (!chart->listing->rows->len || !(stacking->top > 0))
    return;
  draw_frame(ink, chart, stacking);
  for (guint row = 0; row < chart->listing->rows->len; row++)
    draw_bar(ink, chart, stacking, row);
  if (stacking->dup_label)
    draw_labels(ink, chart, stacking);
}

static int find_bar(const SondeChart *chart, double x, double y) {
  SondeBox area = get_area(chart);
  return chart->listing->rows->len && sonde_box_holds(area, x, y)
             ? (int)((x - area.x) / get_step(chart))
             : -1;
}

static char *dup_unit_label(const SondeListing *units, guint row) {
  enum { MOST_SPELT_OUT = 16 };
  return sonde_balance_dup_label(&(SondeBalance){.units = (SondeListing *)units}, row,
                                 units->rows->len > MOST_SPELT_OUT);
}

static void draw_activities(const SondeInk *ink, const SondeChart *chart, guint first,
                            char *(*dup_label)(const SondeListing *, guint)) {
  SondeColour colours[SONDE_N_ACTIVITIES];
  for (SondeActivity activity = 0; activity < SONDE_N_ACTIVITIES; activity++)
    colours[activity] = sonde_activity_get_colour(activity);
  draw_bars(ink, chart,
            &(Stacking){first, chart->listing->n_columns, colours + SONDE_ACTIVITY_COMPUTING,
                        chart->top, TRUE, dup_label});
}

static void draw_balance(const SondeInk *ink, const SondeChart *chart) {
  draw_activities(ink, chart, SONDE_BALANCE_COMPUTING, dup_unit_label);
}

static void draw_use(const SondeInk *ink, const SondeChart *chart) {
  const SondeListing *use = chart->listing;
  draw_activities(ink, chart, SONDE_USE_COMPUTING, NULL);
  if (use->rows->len)
    sonde_draw_time_axis(
        ink, get_area(chart), 1e9 * sonde_listing_get(use, 0)->cells[SONDE_USE_FROM].number,
        1e9 * sonde_listing_get(use, use->rows->len - 1)->cells[SONDE_USE_TO].number, TRUE);
}

// The first column lies on top.
static void draw_lines(const SondeInk *ink, const SondeChart *chart, guint first, guint end) {
  SondeColour colours[SONDE_MOST_LISTING_COLUMNS] = {0};
  for (guint column = first; column < end; column++)
    colours[column - first] = sonde_scaling_get_colour(column);
  Stacking frame = {first,   end,
                    colours, sonde_scaling_find_top(chart->listing, first, end),
                    FALSE,   sonde_scaling_dup_size};
  SondeBox area = get_area(chart);
  draw_frame(ink, chart, &frame);
  draw_labels(ink, chart, &frame);
  cairo_set_line_width(ink->cairo, 2);
  for (guint column = end; column-- > first;) {
    double last_x = 0, last_y = 0;
    sonde_ink_use(ink, colours[column - first], 1);
    for (guint row = 0;
         sonde_listing_shows(chart->listing, column) && row < chart->listing->rows->len; row++) {
      double value = sonde_listing_get(chart->listing, row)->cells[column].number,
             x = area.x + (row + 0.5) * get_step(chart),
             y = area.y + area.height * (1 - value / frame.top);
      cairo_move_to(ink->cairo, row ? last_x : x, row ? last_y : y);
      cairo_line_to(ink->cairo, last_x = x, last_y = y);
      cairo_stroke(ink->cairo);
      cairo_arc(ink->cairo, x, y, (int)row == chart->lit ? 6 : 4, 0, 2 * G_PI);
      cairo_fill(ink->cairo);
    }
  }
}

static void draw_speed_up(const SondeInk *ink, const SondeChart *chart) {
  draw_lines(ink, chart, SONDE_SCALING_SPEED_UP, SONDE_SCALING_EFFICIENCY);
}

static void draw_efficiency(const SondeInk *ink, const SondeChart *chart) {
  draw_lines(ink, chart, SONDE_SCALING_EFFICIENCY, chart->listing->n_columns);
}

static char *dup_size_label(const SondeListing *sizes, guint row) {
  return sonde_format_power_of_two(sonde_listing_get(sizes, row)->cells[SONDE_SIZE_FROM].number);
}

static void draw_sizes(const SondeInk *ink, const SondeChart *chart) {
  static const SondeColour colours[] = {0x3584e4, 0x99c1f1, 0xffbe6f, 0xe66100};
  double most = 0;
  for (guint row = 0; row < chart->listing->rows->len; row++) {
    double sum = 0;
    for (guint column = SONDE_SIZE_MESSAGES; column < SONDE_SIZE_BYTES; column++)
      sum += sonde_listing_get(chart->listing, row)->cells[column].number;
    most = fmax(most, sum);
  }
  draw_bars(
      ink, chart,
      &(Stacking){SONDE_SIZE_MESSAGES, SONDE_SIZE_BYTES, colours, most, FALSE, dup_size_label});
}

const SondeChartType sonde_balance_chart = {draw_balance, find_bar},
                     sonde_size_chart = {draw_sizes, find_bar},
                     sonde_use_chart = {draw_use, find_bar},
                     sonde_speed_up_chart = {draw_speed_up, find_bar},
                     sonde_efficiency_chart = {draw_efficiency, find_bar};
