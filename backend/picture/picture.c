#include "picture.h"

#include "flame-picture.h"
#include "plot-picture.h"
#include "timeline-axes.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>
#include <math.h>

enum { MARGIN = 12, LINE = 24, SWATCH = 10 };

static SondeFlame get_flame(const SondePicture *picture) {
  SondeFlame flame = sonde_flame_make(picture->callees, picture->metric, picture->matches);
  flame.zoom = picture->zoom;
  flame.palette = picture->palette;
  return flame;
}

// Between the title and the foot.
static SondeBox get_body(const SondePicture *picture) {
  SondeBox box = {MARGIN, MARGIN + LINE, picture->width - 2 * MARGIN,
                  picture->height - 2 * (MARGIN + LINE)};
  if (picture->kind == SONDE_PICTURE_FLAME) {
    SondeFlame flame = get_flame(picture);
    g_autoptr(GArray) boxes = sonde_flame_list_boxes(&flame, box.width);
    box.height = fmin(sonde_flame_measure_height(boxes), SONDE_MOST_PICTURE_SIDE);
  } else if (picture->kind == SONDE_PICTURE_TIMELINE) {
    box.height = SONDE_TIME_AXIS_POINTS + sonde_place_rows(box, &picture->scene->viewport).height;
  }
  return box;
}

static void draw_legend(const SondeInk *ink, const SondeScene *scene, SondeBox foot) {
  enum { NAME_ROOM = 30, WIDEST = 260 };
  g_autoptr(GArray) profiles = sonde_scene_list_profiles(scene);
  SondeRegion region = {profiles, (guint64)scene->viewport.from_ns, (guint64)scene->viewport.to_ns};
  g_autoptr(GArray) shares = sonde_measure_region(scene->lens, &region, NULL, NULL);
  double x = foot.x + SONDE_ROW_AXIS_POINTS;
  for (guint i = 0; shares && i < shares->len; i++) {
    guint32 key = g_array_index(shares, SondeShare, i).key;
    g_autofree char *label = sonde_lens_dup_label(scene->lens, key, NAME_ROOM);
    if (x + 2 * SWATCH + fmin(sonde_ink_measure(ink, label), WIDEST) > foot.x + foot.width)
      return;
    sonde_ink_fill(ink, (SondeBox){x, foot.y + (LINE - SWATCH) / 2.0, SWATCH, SWATCH},
                   sonde_lens_get_key_colour(scene->lens, key), 1);
    x += 3.5 * SWATCH + sonde_ink_write(ink, label,
                                        (SondeBox){x + 1.5 * SWATCH, foot.y, WIDEST, LINE}, 0,
                                        ink->foreground);
  }
}

static void draw_timeline(const SondeInk *ink, const SondePicture *picture, SondeBox body,
                          SondeBox foot) {
  const SondeScene *scene = picture->scene;
  gboolean has_rows = picture->kind == SONDE_PICTURE_TIMELINE;
  SondeBox area =
      sonde_place_rows(body, has_rows ? &scene->viewport : &(SondeViewport){.end_row = G_MAXINT});
  SondeTimelineOrder order = {has_rows                                 ? SONDE_TIMELINE_ROWS
                              : picture->kind == SONDE_PICTURE_SUMMARY ? SONDE_TIMELINE_SUMMARY
                                                                       : SONDE_TIMELINE_DEPTHS,
                              *scene,
                              picture->row,
                              (int)area.width,
                              (int)area.height,
                              1 + picture->is_svg,
                              ink->background,
                              TRUE};
  g_autoptr(SondeTimelineImage) image = sonde_timeline_image_new(&order);
  sonde_timeline_image_draw(image, ink, area, &scene->viewport);
  sonde_draw_time_axis(ink, area, scene->viewport.from_ns, scene->viewport.to_ns, FALSE);
  if (has_rows)
    sonde_draw_row_axis(ink, area, scene, image);
  if (picture->kind != SONDE_PICTURE_DEPTHS)
    draw_legend(ink, scene, foot);
}

static void draw(const SondeInk *ink, const SondePicture *picture, SondeBox body) {
  SondeBox foot = {body.x, body.y + body.height + MARGIN / 2.0, body.width, LINE};
  sonde_ink_use(ink, ink->background, 1);
  cairo_paint(ink->cairo);
  sonde_ink_write(ink, picture->title, (SondeBox){body.x, MARGIN / 2.0, body.width, LINE}, 0,
                  ink->foreground);
  if (picture->kind == SONDE_PICTURE_FLAME) {
    SondeFlame flame = get_flame(picture);
    g_autoptr(GArray) boxes = sonde_flame_list_boxes(&flame, body.width);
    cairo_translate(ink->cairo, body.x, body.y);
    sonde_draw_flame(ink, &flame, boxes, body.width, 0, body.height);
  } else if (picture->kind == SONDE_PICTURE_PLOT) {
    g_autofree char *statistics = sonde_plot_describe(picture->plot);
    sonde_draw_plot(ink, picture->plot, body,
                    sonde_plot_get_colour(picture->plot, picture->palette), -1);
    sonde_ink_write(ink, statistics, foot, 0.5, sonde_ink_get_dim(ink));
  } else {
    draw_timeline(ink, picture, body, foot);
  }
}

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned count) {
  fwrite(bytes, 1, count, stream);
  return CAIRO_STATUS_SUCCESS;
}

gboolean sonde_write_picture(const SondePicture *picture, FILE *stream, GError **error) {
  SondeBox body = get_body(picture);
  int height = (int)body.height + 2 * (MARGIN + LINE);
  cairo_surface_t *surface =
      picture->is_svg
          ? cairo_svg_surface_create_for_stream(write_bytes, stream, picture->width, height)
          : cairo_image_surface_create(CAIRO_FORMAT_RGB24, picture->width, height);
  SondeInk ink = {.cairo = cairo_create(surface), .foreground = 0x202020, .background = 0xffffff};
  g_autoptr(PangoLayout) layout = ink.layout = pango_cairo_create_layout(ink.cairo);
  g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Sans 12px");
  pango_layout_set_font_description(layout, font);
  draw(&ink, picture, body);
  cairo_status_t status = cairo_status(ink.cairo);
  cairo_destroy(ink.cairo);
  if (!status && !picture->is_svg)
    status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  if (status)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Cannot draw the picture: %s"),
                cairo_status_to_string(status));
  return !status;
}
