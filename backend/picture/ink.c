#include "ink.h"

#include "query/wording.h"

#include <math.h>

void sonde_ink_use(const SondeInk *self, SondeColour colour, double alpha) {
  cairo_set_source_rgba(self->cairo, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                        (colour & 255) / 255.0, alpha);
}

void sonde_ink_fill(const SondeInk *self, SondeBox box, SondeColour colour, double alpha) {
  sonde_ink_use(self, colour, alpha);
  cairo_rectangle(self->cairo, box.x, box.y, box.width, box.height);
  cairo_fill(self->cairo);
}

SondeColour sonde_ink_get_dim(const SondeInk *self) {
  return sonde_mix_colours(self->foreground, self->background, 0.62);
}

SondeColour sonde_contrast_colour(SondeColour colour) {
  double lightness =
      0.3 * (colour >> 16 & 255) + 0.59 * (colour >> 8 & 255) + 0.11 * (colour & 255);
  return lightness > 135 ? 0x101010 : 0xffffff;
}

double sonde_ink_measure(const SondeInk *self, const char *text) {
  g_autofree char *printable = sonde_dup_printable(text);
  int width;
  pango_layout_set_width(self->layout, -1);
  pango_layout_set_text(self->layout, printable, -1);
  pango_layout_get_pixel_size(self->layout, &width, NULL);
  return width;
}

double sonde_ink_write(const SondeInk *self, const char *text, SondeBox box, double align,
                       SondeColour colour) {
  if (sonde_ink_measure(self, text) > box.width) {
    // Of a qualified name, the end says most.
    pango_layout_set_ellipsize(self->layout,
                               strstr(text, "::") ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
    pango_layout_set_width(self->layout, pango_units_from_double(fmax(box.width, 0)));
  }
  int width, height;
  pango_layout_get_pixel_size(self->layout, &width, &height);
  sonde_ink_use(self, colour, 1);
  cairo_move_to(self->cairo, round(box.x + align * (box.width - width)),
                round(box.y + (box.height - height) / 2));
  pango_cairo_show_layout(self->cairo, self->layout);
  cairo_new_path(self->cairo);
  return width;
}
