#include "timeline-axes.h"

#include "query/wording.h"

#include <glib/gi18n.h>
#include <math.h>

enum { TICK = 4, GAP = 8, LINE = 16, ODD_COLOUR = 0xe01b24 };

SondeBox sonde_place_rows(SondeBox box, const SondeViewport *viewport) {
  enum { TALLEST_ROW = 160 };
  double height = fmin(box.height - SONDE_TIME_AXIS_POINTS,
                       ceil((viewport->end_row - viewport->first_row) * TALLEST_ROW));
  return (SondeBox){
      box.x + SONDE_ROW_AXIS_POINTS, box.y + SONDE_TIME_AXIS_POINTS,
      fmax(box.width - SONDE_ROW_AXIS_POINTS - SONDE_TOTALS_GAP - SONDE_TOTALS_POINTS - GAP, 1),
      fmax(height, 1)};
}

void sonde_draw_time_axis(const SondeInk *ink, SondeBox area, double from_ns, double to_ns,
                          gboolean is_below) {
  double per_ns = area.width / (to_ns - from_ns),
         tick_y = is_below ? area.y + area.height : area.y - TICK,
         label_y = is_below ? tick_y + TICK + 1 : tick_y - LINE - 1;
  g_autofree char *longest = sonde_format_moment(to_ns, 100 / per_ns);
  double room = sonde_ink_measure(ink, longest) + 5 * GAP,
         step = sonde_round_step(fmax(room / per_ns, 1));
  for (gint64 i = (gint64)ceil(from_ns / step); (double)i * step <= to_ns; i++) {
    double x = round(area.x + ((double)i * step - from_ns) * per_ns);
    g_autofree char *label = i ? sonde_format_moment((double)i * step, step) : g_strdup("0");
    sonde_ink_fill(ink, (SondeBox){x, tick_y, 1, TICK}, ink->foreground, 0.4);
    if (x + sonde_ink_measure(ink, label) / 2 <= area.x + area.width + GAP)
      sonde_ink_write(ink, label, (SondeBox){x - room, label_y, 2 * room, LINE}, 0.5,
                      sonde_ink_get_dim(ink));
  }
}

static double get_middle(SondeBox area, const SondeViewport *viewport, guint row) {
  double per_row = area.height / (viewport->end_row - viewport->first_row);
  double top = fmax(row - viewport->first_row, 0),
         bottom = fmin(row + 1, viewport->end_row) - viewport->first_row;
  return area.y + CLAMP((top + bottom) / 2 * per_row, LINE / 2.0, area.height - LINE / 2.0);
}

static void name_row(const SondeInk *ink, SondeBox area, const SondeScene *scene, guint row,
                     SondeColour colour, GArray *taken) {
  double y = get_middle(area, &scene->viewport, row);
  for (guint i = 0; i < taken->len; i++)
    if (fabs(g_array_index(taken, double, i) - y) < LINE - 4)
      return;
  g_array_append_val(taken, y);
  g_autofree char *label = sonde_profile_dup_label(sonde_scene_get_profile(scene, row), TRUE);
  sonde_ink_write(
      ink, label,
      (SondeBox){area.x - SONDE_ROW_AXIS_POINTS, y - LINE / 2.0, SONDE_ROW_AXIS_POINTS - GAP, LINE},
      1, colour);
}

void sonde_draw_row_axis(const SondeInk *ink, SondeBox area, const SondeScene *scene,
                         const SondeTimelineImage *image) {
  const SondeViewport *viewport = &scene->viewport;
  g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(double));
  double per_row = area.height / (viewport->end_row - viewport->first_row);
  for (guint i = 0; image && image->order.scene.rows == scene->rows && i < image->bands->len; i++) {
    const SondeBand *band = &g_array_index(image->bands, SondeBand, i);
    if (!band->is_odd || band->row < viewport->first_row || band->row >= viewport->end_row)
      continue;
    double y = area.y + (band->row + 0.5 - viewport->first_row) * per_row;
    sonde_ink_use(ink, ODD_COLOUR, 1);
    cairo_move_to(ink->cairo, area.x, y);
    cairo_rel_line_to(ink->cairo, -6, -4);
    cairo_rel_line_to(ink->cairo, 0, 8);
    cairo_fill(ink->cairo);
    name_row(ink, area, scene, band->row, sonde_mix_colours(ODD_COLOUR, ink->foreground, 0.8),
             taken);
  }
  sonde_ink_write(ink, _("Work"),
                  (SondeBox){area.x + area.width + SONDE_TOTALS_GAP, area.y - TICK - LINE - 1,
                             SONDE_TOTALS_POINTS, LINE},
                  0.5, sonde_ink_get_dim(ink));
  guint step = per_row >= LINE - 3 ? 1 : 1u << (int)ceil(log2(2.0 * LINE / per_row));
  for (guint row = ((guint)viewport->first_row + step - 1) / step * step;
       row < MIN(viewport->end_row, scene->rows->len); row += step)
    name_row(ink, area, scene, row, sonde_ink_get_dim(ink), taken);
}
