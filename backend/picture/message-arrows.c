#include "message-arrows.h"

#include "query/messages.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
  double ns, row;
} End;

struct SondeArrows {
  GArray *ends; // Two for each.
  char *remark;
};

SondeArrows *sonde_arrows_new(const SondeScene *scene, int width, int height) {
  enum { LEAST_ROW_POINTS = 4, POINTS_PER_ARROW = 12, MOST_ARROWS = 1500 };
  const SondeViewport *viewport = &scene->viewport;
  const SondeCallTree *tree = scene->lens->tree;
  double n_rows = viewport->end_row - viewport->first_row, n_left_out;
  if (n_rows * LEAST_ROW_POINTS > height || !sonde_trace_get_messages(tree->trace)->len)
    return NULL;
  g_autoptr(GArray) profiles = sonde_scene_list_profiles(scene);
  g_autoptr(GArray) messages = sonde_find_messages(
      tree->database, tree->trace,
      &(SondeRegion){profiles, (guint64)viewport->from_ns, (guint64)ceil(viewport->to_ns)},
      &n_left_out);
  gboolean is_crowded = messages->len > fmin(n_rows * width / POINTS_PER_ARROW / 2, MOST_ARROWS);
  SondeArrows *self = g_new(SondeArrows, 1);
  *self = (SondeArrows){g_array_new(FALSE, FALSE, sizeof(End)),
                        is_crowded && n_left_out == 0
                            ? g_strdup(_("Zoom in to see the messages"))
                            : sonde_describe_kept_messages(messages->len, n_left_out)};
  g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < profiles->len; i++)
    g_hash_table_insert(rows, GUINT_TO_POINTER(g_array_index(profiles, guint32, i)),
                        GUINT_TO_POINTER((guint)viewport->first_row + i));
  for (guint i = 0; !is_crowded && i < messages->len; i++) {
    const SondeMessage *message = &g_array_index(messages, SondeMessage, i);
    End ends[] = {
        {(double)message->sent_ns,
         GPOINTER_TO_UINT(g_hash_table_lookup(rows, GUINT_TO_POINTER(message->sender))) + 0.5},
        {(double)message->received_ns,
         GPOINTER_TO_UINT(g_hash_table_lookup(rows, GUINT_TO_POINTER(message->receiver))) + 0.5}};
    g_array_append_vals(self->ends, ends, 2);
  }
  return self;
}

void sonde_arrows_free(SondeArrows *self) {
  g_array_unref(self->ends);
  g_free(self->remark);
  g_free(self);
}

// Cairo's numbers hold only so much, so an end far outside is drawn nearer, on the same line.
static void trace_arrow(cairo_t *cairo, SondeBox box, double x[2], double y[2]) {
  enum { HEAD = 7 };
  double angle = atan2(y[1] - y[0], x[1] - x[0]), slope = (y[1] - y[0]) / (x[1] - x[0]);
  for (int i = 0; i < 2; i++) {
    double near = CLAMP(x[i], box.x - 2 * HEAD, box.x + box.width + 2 * HEAD);
    y[i] += near != x[i] && isfinite(slope) ? slope * (near - x[i]) : 0;
    x[i] = near;
  }
  cairo_move_to(cairo, x[0], y[0]);
  cairo_line_to(cairo, x[1], y[1]);
  for (int side = -1; side <= 1; side += 2) {
    cairo_move_to(cairo, x[1], y[1]);
    cairo_rel_line_to(cairo, -HEAD * cos(angle + side * 0.45), -HEAD * sin(angle + side * 0.45));
  }
}

static void draw_remark(const SondeInk *ink, const char *remark, SondeBox box) {
  enum { LINE = 20, MARGIN = 6 };
  double width = sonde_ink_measure(ink, remark) + 2 * MARGIN;
  SondeBox plate = {box.x + box.width - width - MARGIN, box.y + box.height - LINE - MARGIN, width,
                    LINE};
  sonde_ink_fill(ink, plate, ink->background, 0.88);
  sonde_ink_write(ink, remark, plate, 0.5, ink->foreground);
}

void sonde_arrows_draw(const SondeArrows *self, const SondeInk *ink, SondeBox box,
                       const SondeViewport *viewport) {
  cairo_t *cairo = ink->cairo;
  cairo_save(cairo);
  cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
  cairo_clip(cairo);
  cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
  for (const End *ends = (const End *)self->ends->data, *last = ends + self->ends->len; ends < last;
       ends += 2) {
    double x[2], y[2];
    for (int i = 0; i < 2; i++) {
      x[i] = box.x +
             (ends[i].ns - viewport->from_ns) / (viewport->to_ns - viewport->from_ns) * box.width;
      y[i] = box.y + (ends[i].row - viewport->first_row) /
                         (viewport->end_row - viewport->first_row) * box.height;
    }
    trace_arrow(cairo, box, x, y);
    cairo_set_line_width(cairo, 3);
    sonde_ink_use(ink, 0xffffff, 0.45);
    cairo_stroke_preserve(cairo);
    cairo_set_line_width(cairo, 1.1);
    sonde_ink_use(ink, 0x101010, 0.9);
    cairo_stroke(cairo);
  }
  cairo_restore(cairo);
  if (self->remark)
    draw_remark(ink, self->remark, box);
}
