// Times full-screen timeline frames along a seeded tour of zooms and pans: frames FOLDER
// Prints the milliseconds of each frame, and for every tenth those of the yardstick, which paints
// the same rows with a binary search for each pixel.
#include "query/raster.h"

#include <math.h>

enum { WIDTH = 1920, HEIGHT = 1080, N_FRAMES = 300, STEPS_PER_MOVE = 15 };

static void paint_by_searching(const SondeScene *scene, const GArray *bands, guint32 *pixels) {
  const SondeDatabase *database = scene->lens->tree->database;
  guint64 start_ns;
  sonde_database_get_time_range(database, &start_ns, &(guint64){0});
  double step_ns = (scene->viewport.to_ns - scene->viewport.from_ns) / WIDTH;
  for (const SondeBand *band = (const SondeBand *)bands->data;
       band < (const SondeBand *)bands->data + bands->len; band++) {
    SondeTraceLine line =
        sonde_database_get_trace_line(database, g_array_index(scene->rows, guint32, band->row));
    guint32 *top = pixels + (gsize)band->top * WIDTH;
    for (int x = 0; x < WIDTH; x++) {
      guint64 after =
          sonde_trace_line_find(&line, start_ns + (guint64)(scene->viewport.from_ns + x * step_ns));
      top[x] =
          after ? scene->lens->shade_by_context[sonde_trace_line_get_context(&line, after - 1)] : 0;
    }
    for (int y = band->top + 1; y < band->bottom; y++)
      memcpy(pixels + (gsize)y * WIDTH, top, WIDTH * sizeof *pixels);
  }
}

// A move is a turn of the wheel about some point, or a drag.
static SondeViewport step(SondeViewport view, guint move, double along) {
  static const double factors[] = {0.85, 1, 0.8, 1, 1 / 0.8, 1, 1 / 0.85, 1, 1, 1};
  double factor = factors[move % G_N_ELEMENTS(factors)], length = view.to_ns - view.from_ns;
  view.from_ns += length * (factor == 1 ? (along - 0.5) / 10 : along * (1 - factor));
  view.to_ns = view.from_ns + length * factor;
  return view;
}

static void tour(SondeScene *scene) {
  g_autofree guint32 *pixels = g_new0(guint32, (gsize)WIDTH * HEIGHT);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  SondeViewport home = scene->viewport = sonde_scene_get_home(scene);
  double along = 0;
  for (guint frame = 0; frame < N_FRAMES; frame++) {
    along = frame % STEPS_PER_MOVE ? along : g_rand_double(random);
    scene->viewport =
        sonde_viewport_confine(step(scene->viewport, frame / STEPS_PER_MOVE, along), &home);
    gint64 start_us = g_get_monotonic_time();
    g_autoptr(GArray) bands = sonde_plan_bands(scene, HEIGHT, 1);
    sonde_paint_bands(scene, bands, &(SondeCanvas){pixels, WIDTH, HEIGHT, WIDTH, 1, 0xffffff});
    gint64 end_us = g_get_monotonic_time();
    g_print("frame %.3f\n", (double)(end_us - start_us) / 1000);
    if (frame % 10)
      continue;
    paint_by_searching(scene, bands, pixels);
    g_print("search %.3f\n", (double)(g_get_monotonic_time() - end_us) / 1000);
  }
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeDatabase) database = argc == 2 ? sonde_database_open(argv[1], &error) : NULL;
  g_autoptr(SondeCosts) costs =
      database ? sonde_costs_new_for_database(database, NULL, &error) : NULL;
  if (!costs || !sonde_trace_index_load(sonde_trace_get_index(costs->tree->trace), NULL, &error)) {
    g_printerr("%s\n", error ? error->message : "Usage: frames FOLDER");
    return 1;
  }
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_autoptr(SondePalette) palette = sonde_palette_new(costs, NULL);
  g_auto(SondeScene) scene = {.rows = sonde_list_timeline_rows(sheet, SONDE_ORDER_BY_RANK)};
  scene.lens = sonde_lens_new(costs->tree, palette,
                              (SondeFocus){.depth = sonde_choose_depth(costs->tree, scene.rows)});
  tour(&scene);
  return 0;
}
