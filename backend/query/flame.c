#include "flame.h"

#include <math.h>

typedef struct {
  SondeTree *tree;
  guint column;
  double whole, least_width;
  GArray *boxes;
  GArray *path; // By level: the room that is left in the box there.
} Layout;

static gboolean place(guint32 row, gpointer data) {
  const Layout *self = data;
  guint level = sonde_tree_get_row(self->tree, row).depth;
  SondeFlameBox *room = &g_array_index(self->path, SondeFlameBox, level - 1);
  double width = sonde_tree_get_value(self->tree, row, self->column) / self->whole;
  if (!(width >= self->least_width))
    return FALSE;
  SondeFlameBox box = {row, level, room->left, fmin(room->left + width, room->right)};
  room->left = box.right;
  g_array_append_val(self->boxes, box);
  g_array_append_val(g_array_set_size(self->path, level), box);
  return TRUE;
}

GArray *sonde_lay_out_flame(SondeTree *tree, guint32 zoom, guint metric, double least_width) {
  guint column = sonde_column(metric, SONDE_INCLUSIVE);
  if (sonde_tree_get_sort_column(tree) != column)
    sonde_tree_sort(tree, column, TRUE);
  GArray *boxes = g_array_new(FALSE, FALSE, sizeof(SondeFlameBox));
  g_array_set_size(boxes, sonde_tree_get_row(tree, zoom).depth + 1);
  for (guint32 row = zoom, level = boxes->len; level-- > 0;
       row = sonde_tree_get_row(tree, row).parent)
    g_array_index(boxes, SondeFlameBox, level) = (SondeFlameBox){row, level, 0, 1};
  g_autoptr(GArray) path = g_array_copy(boxes);
  sonde_tree_walk(
      tree, zoom, place,
      &(Layout){tree, column, sonde_tree_get_value(tree, zoom, column), least_width, boxes, path});
  return boxes;
}
