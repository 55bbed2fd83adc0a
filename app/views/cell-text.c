#include "cell-text.h"

#include <math.h>

double sonde_get_em(GtkWidget *widget) {
  return (double)pango_font_description_get_size(
             pango_context_get_font_description(gtk_widget_get_pango_context(widget))) /
         PANGO_SCALE;
}

double sonde_append_text(GtkSnapshot *picture, GtkWidget *widget, const char *text, SondeBox box,
                         double align, gboolean is_dim) {
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
  int width, height;
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_get_pixel_size(layout, &width, &height);
  if (width > box.width) {
    // Of a qualified name, the end says most.
    pango_layout_set_ellipsize(layout, strstr(text, "::") ? PANGO_ELLIPSIZE_START
                                       : is_dim           ? PANGO_ELLIPSIZE_END
                                                          : PANGO_ELLIPSIZE_MIDDLE);
    pango_layout_set_width(layout, pango_units_from_double(fmax(box.width, 0)));
    pango_layout_get_pixel_size(layout, &width, &height);
  }
  GdkRGBA colour = sonde_get_foreground(widget);
  colour.alpha *= is_dim ? 0.55f : 1;
  gtk_snapshot_save(picture);
  gtk_snapshot_translate(picture, &GRAPHENE_POINT_INIT(round(box.x + align * (box.width - width)),
                                                       round(box.y + (box.height - height) / 2)));
  gtk_snapshot_append_layout(picture, layout, &colour);
  gtk_snapshot_restore(picture);
  return width;
}

void sonde_append_bar(GtkSnapshot *picture, SondeBox box, SondeSide side) {
  GdkRGBA colour = sonde_colour_to_rgba(side == SONDE_EXCLUSIVE ? 0xff7800 : SONDE_ACCENT_COLOUR);
  colour.alpha = 0.29f;
  if (box.width > 0)
    gtk_snapshot_append_color(picture, &colour,
                              &GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height));
}
