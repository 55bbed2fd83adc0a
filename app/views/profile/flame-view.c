#include "flame-view.h"

#include "commands.h"
#include "exporting.h"
#include "picture/flame-picture.h"
#include "toolkit.h"

#include <glib/gi18n.h>

struct _SondeFlameView {
  AdwBin parent_instance;
  GtkWidget *area, *scrollbar;
  GtkAdjustment *scroll;
  SondeRun *run;
  SondeOutline *outline;
  SondeFlame flame;
  GArray *boxes; // NULL without an outline.
  guint32 selected;
};

G_DEFINE_FINAL_TYPE(SondeFlameView, sonde_flame_view, ADW_TYPE_BIN)

enum { MARGIN = 6, WHOLE_NAME = 2000 };

static double get_width(SondeFlameView *self) {
  return MAX(gtk_widget_get_width(self->area) - 2 * MARGIN, 1);
}

static double get_top(SondeFlameView *self) {
  return (int)gtk_adjustment_get_value(self->scroll) - MARGIN;
}

static const SondeFlameBox *get_box(SondeFlameView *self, guint index) {
  return self->boxes && index < self->boxes->len ? &g_array_index(self->boxes, SondeFlameBox, index)
                                                 : NULL;
}

static const SondeFlameBox *find_selected(SondeFlameView *self) {
  guint index = 0;
  while (get_box(self, index) && get_box(self, index)->row != self->selected)
    index++;
  return get_box(self, index);
}

static const SondeFlameBox *find_at(SondeFlameView *self, double x, double y) {
  guint index = 0;
  while (get_box(self, index) &&
         !sonde_box_holds(sonde_flame_place(get_box(self, index), get_width(self)), x - MARGIN,
                          y + get_top(self)))
    index++;
  return get_box(self, index);
}

static void lay_out(SondeFlameView *self) {
  g_clear_pointer(&self->boxes, g_array_unref);
  gtk_widget_queue_draw(self->area);
  if (!self->outline)
    return;
  self->flame.zoom = sonde_outline_get_zoom(self->outline);
  self->boxes = sonde_flame_list_boxes(&self->flame, get_width(self));
  double page = gtk_widget_get_height(self->area),
         height = sonde_flame_measure_height(self->boxes) + 2 * MARGIN;
  gtk_adjustment_configure(self->scroll, gtk_adjustment_get_value(self->scroll), 0,
                           MAX(height, page), SONDE_FLAME_LEVEL_POINTS, page, page);
  gtk_widget_set_opacity(self->scrollbar, height > page);
  const SondeFlameBox *selected = find_selected(self);
  double y = selected ? sonde_flame_place(selected, 1).y : 0;
  if (selected && page > 0)
    gtk_adjustment_clamp_page(self->scroll, y, y + 3 * SONDE_FLAME_LEVEL_POINTS);
}

static void draw(GtkDrawingArea *, cairo_t *cairo, int, int height, gpointer data) {
  SondeFlameView *self = data;
  if (!self->boxes)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self->area, cairo);
  self->flame.palette = self->run->palette;
  cairo_translate(cairo, MARGIN, -get_top(self));
  sonde_draw_flame(&ink, &self->flame, self->boxes, get_width(self), get_top(self),
                   get_top(self) + height);
  if (!self->selected || !find_selected(self))
    return;
  SondeBox box = sonde_flame_place(find_selected(self), get_width(self));
  cairo_rectangle(cairo, box.x, box.y, box.width - 1, box.height - 1);
  sonde_ink_use(&ink, ink.foreground, 1);
  cairo_stroke(cairo);
}

void sonde_flame_view_show(SondeFlameView *self, SondeRun *run, SondeOutline *outline, guint metric,
                           guint32 selected, const guint8 *matches) {
  if (g_set_object(&self->run, run))
    sonde_follow(run, "colours-changed", gtk_widget_queue_draw, self->area);
  self->outline = outline && run->whole->n_metrics ? outline : NULL;
  self->flame = sonde_flame_make(outline ? sonde_outline_get_tree(outline) : NULL, metric, matches);
  self->selected = selected;
  lay_out(self);
}

guint32 sonde_flame_view_get_selected(SondeFlameView *self) {
  return self->selected;
}

static void select_box(SondeFlameView *self, const SondeFlameBox *box, gboolean zooms) {
  if (!box)
    return;
  self->selected = box->row;
  if (zooms)
    sonde_outline_zoom_in(self->outline, box->row);
  lay_out(self);
  g_signal_emit_by_name(self, "row-selected");
}

static void on_clicked(SondeFlameView *self, int, double x, double y) {
  gtk_widget_grab_focus(self->area);
  select_box(self, find_at(self, x, y), TRUE);
}

static gboolean on_scroll(SondeFlameView *self, double, double steps) {
  gtk_adjustment_set_value(self->scroll, gtk_adjustment_get_value(self->scroll) +
                                             steps * 2 * SONDE_FLAME_LEVEL_POINTS);
  return TRUE;
}

static gboolean on_query_tooltip(SondeFlameView *self, int x, int y, gboolean,
                                 GtkTooltip *tooltip) {
  const SondeFlameBox *box = find_at(self, x, y);
  g_autofree char *text = box ? sonde_flame_describe(&self->flame, box->row, WHOLE_NAME) : NULL;
  gtk_tooltip_set_text(tooltip, text);
  return box != NULL;
}

// Boxes are in depth-first order, so a box's first callee follows it and its caller is before it.
static void move(GSimpleAction *, GVariant *target, gpointer data) {
  enum { UP, DOWN, LEFT, RIGHT };
  SondeFlameView *self = data;
  int way = sonde_find_target(target, (const char *[]){"up", "down", "left", "right", NULL});
  const SondeFlameBox *from = find_selected(self) ? find_selected(self) : get_box(self, 0),
                      *to = NULL;
  if (!from)
    return;
  int step = way == UP || way == LEFT ? -1 : 1;
  for (guint index = from - get_box(self, 0) + step; (to = get_box(self, index)); index += step)
    if (way == DOWN || to->level == from->level - (way == UP))
      break;
  select_box(self, to && (way != DOWN || to->level > from->level) ? to : NULL, FALSE);
}

static void zoom(GSimpleAction *, GVariant *, gpointer self) {
  select_box(self, find_selected(self), TRUE);
}

static void zoom_home(GSimpleAction *, GVariant *, gpointer self) {
  select_box(self, get_box(self, 0), TRUE);
}

static void copy(GSimpleAction *, GVariant *, gpointer data) {
  SondeFlameView *self = data;
  g_autofree char *text =
      self->boxes ? sonde_flame_describe(&self->flame, self->selected, WHOLE_NAME) : NULL;
  if (text)
    gdk_clipboard_set_text(gtk_widget_get_clipboard(data), text);
}

void sonde_flame_view_export(SondeFlameView *self, const char *format) {
  SondePicture picture = {SONDE_PICTURE_FLAME,          .palette = self->run->palette,
                          .callees = self->flame.tree,  .zoom = self->flame.zoom,
                          .metric = self->flame.metric, .matches = self->flame.matches};
  if (self->outline)
    sonde_export_picture(self, sonde_tree_get_costs(self->flame.tree), &picture, _("Flame graph"),
                         "flame", format);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, SONDE_FLAME_VIEW(widget)->area);
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_FLAME_VIEW(object)->boxes, g_array_unref);
  g_clear_object(&SONDE_FLAME_VIEW(object)->run);
  G_OBJECT_CLASS(sonde_flame_view_parent_class)->finalize(object);
}

static void sonde_flame_view_class_init(SondeFlameViewClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  g_signal_new("row-selected", SONDE_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/flame-view.ui");
  gtk_widget_class_bind_template_child(widget, SondeFlameView, area);
  gtk_widget_class_bind_template_child(widget, SondeFlameView, scrollbar);
}

static void sonde_flame_view_init(SondeFlameView *self) {
  static const GActionEntry actions[] = {
      {"move", move, "s"}, {"zoom", zoom}, {"home", zoom_home}, {"copy", copy}};
  gtk_widget_init_template(GTK_WIDGET(self));
  self->scroll = gtk_scrollbar_get_adjustment(GTK_SCROLLBAR(self->scrollbar));
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->area), draw, self, NULL);
  sonde_add_actions(self, "flame", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_FLAME);
  sonde_follow(self->scroll, "value-changed", gtk_widget_queue_draw, self->area);
  sonde_follow(self->area, "resize", lay_out, self);
  sonde_follow(self->area, "query-tooltip", on_query_tooltip, self);
  sonde_follow(sonde_attach(self->area, gtk_gesture_click_new()), "released", on_clicked, self);
  sonde_follow(sonde_attach(self->area,
                            gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL)),
               "scroll", on_scroll, self);
}
