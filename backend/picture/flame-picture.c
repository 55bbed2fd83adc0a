#include "flame-picture.h"

#include "insight/study/study.h"
#include "query/wording.h"

#include <glib/gi18n.h>
#include <math.h>

SondeFlame sonde_flame_make(SondeTree *tree, guint metric, const guint8 *matches) {
  return (SondeFlame){tree,
                      0,
                      metric,
                      NULL,
                      matches,
                      tree && sonde_study_get_kind(sonde_tree_get_costs(tree)->tree->database) ==
                                  SONDE_COMPARISON};
}

GArray *sonde_flame_list_boxes(const SondeFlame *self, double width) {
  return sonde_lay_out_flame(self->tree, self->zoom, self->metric, 1 / fmax(width, 1));
}

double sonde_flame_measure_height(const GArray *boxes) {
  guint deepest = 0;
  for (guint i = 0; i < boxes->len; i++)
    deepest = MAX(deepest, g_array_index(boxes, SondeFlameBox, i).level);
  return (deepest + 1.0) * SONDE_FLAME_LEVEL_POINTS;
}

SondeBox sonde_flame_place(const SondeFlameBox *box, double width) {
  double left = round(box->left * width);
  return (SondeBox){left, (double)box->level * SONDE_FLAME_LEVEL_POINTS,
                    round(box->right * width) - left, SONDE_FLAME_LEVEL_POINTS};
}

// In a comparison, of the pair that the metric belongs to.
static double get_side(const SondeFlame *self, guint32 row, guint group) {
  guint pair = self->metric < sonde_tree_get_costs(self->tree)->n_metrics ? self->metric & ~1u : 0;
  return sonde_tree_get_value(self->tree, row, sonde_column(pair + group, SONDE_INCLUSIVE));
}

// Orange for more and blue for less, in full from twice or half as much.
static SondeColour colour_change(const SondeInk *ink, const SondeFlame *self, guint32 row) {
  double doublings =
      log2(get_side(self, row, SONDE_GROUP_NEW) / get_side(self, row, SONDE_GROUP_BASE));
  return sonde_mix_colours(doublings > 0 ? 0xe66100 : 0x3584e4,
                           sonde_mix_colours(ink->foreground, ink->background, 0.14),
                           fmin(fabs(doublings), 1));
}

char *sonde_flame_describe(const SondeFlame *self, guint32 row, guint room) {
  const SondeSheet *sheet = sonde_tree_get_sheet(self->tree);
  guint column = sonde_column(self->metric, SONDE_INCLUSIVE);
  double value = sonde_tree_get_value(self->tree, row, column);
  g_autofree char *name =
      row ? sonde_scope_dup_label(sonde_tree_get_row(self->tree, row).scope, room)
          : g_strdup(sheet->metrics->all[self->metric].name);
  g_autofree char *amount = sonde_sheet_format(sheet, column, value);
  g_autofree char *share =
      sonde_format_percent(row ? sonde_sheet_get_share(sheet, column, value) : NAN);
  g_autofree char *base =
                      self->is_differential && self->metric % 2 == SONDE_GROUP_NEW
                          ? sonde_sheet_format(sheet, column, get_side(self, row, SONDE_GROUP_BASE))
                          : NULL,
                  *before = base ? g_strdup_printf(_(" (base: %s)"), *base ? base : "0") : NULL;
  return g_strconcat(name, ": ", amount, *share ? ", " : "", share, before, NULL);
}

static SondeColour choose_colour(const SondeInk *ink, const SondeFlame *self,
                                 const SondeFlameBox *box) {
  SondeRow row = sonde_tree_get_row(self->tree, box->row);
  guint32 scope = row.scope - sonde_tree_get_costs(self->tree)->tree->scopes;
  SondeColour colour = self->is_differential ? colour_change(ink, self, box->row)
                                             : sonde_palette_get(self->palette, scope);
  if (!box->row || (self->matches && !self->matches[scope]))
    return sonde_mix_colours(ink->foreground, ink->background, 0.1);
  return row.depth < sonde_tree_get_row(self->tree, self->zoom).depth
             ? sonde_mix_colours(colour, ink->background, 0.35)
             : colour;
}

void sonde_draw_flame(const SondeInk *ink, const SondeFlame *self, const GArray *boxes,
                      double width, double top, double bottom) {
  enum { PADDING = 4, LEAST_NAMED_WIDTH = 34, POINTS_PER_CHARACTER = 7 };
  for (guint i = 0; i < boxes->len; i++) {
    const SondeFlameBox *box = &g_array_index(boxes, SondeFlameBox, i);
    SondeBox place = sonde_flame_place(box, width);
    if (place.y + place.height < top || place.y > bottom)
      continue;
    SondeColour colour = choose_colour(ink, self, box);
    place.width -= place.width > 2;
    place.height -= 1;
    sonde_ink_fill(ink, place, colour, 1);
    if (place.width < LEAST_NAMED_WIDTH)
      continue;
    SondeRow row = sonde_tree_get_row(self->tree, box->row);
    g_autofree char *label =
        box->row ? sonde_scope_dup_label(row.scope, (guint)place.width / POINTS_PER_CHARACTER)
                 : sonde_flame_describe(self, 0, 0);
    sonde_ink_write(ink, label,
                    (SondeBox){place.x + PADDING, place.y, place.width - 2 * PADDING, place.height},
                    0, sonde_contrast_colour(colour));
  }
}
