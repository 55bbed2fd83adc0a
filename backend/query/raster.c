#include "raster.h"

#include <stdlib.h>

enum { N_TONES = 2 * 256, HATCH_POINTS = 8, OPAQUE = (int)0xff000000 };

// A tone is a shade, doubled, plus one for waiting.
typedef struct {
  guint32 pixels[2][N_TONES]; // Between the lines of the hatching, and on them.
} Inks;

static inline guint get_tone(const guint8 *shades, SondeCell cell) {
  return shades[sonde_cell_get_context(cell)] * 2 + sonde_cell_is_waiting(cell);
}

static guint32 mix_ink(SondeColour colour, SondeColour background, gboolean is_waiting,
                       gboolean is_on_line) {
  return OPAQUE |
         (is_waiting ? sonde_mix_colours(colour, background, is_on_line ? 0.42 : 0.18) : colour);
}

static void mix_inks(const SondeLens *lens, SondeColour background, Inks *inks) {
  for (guint tone = 0; tone < N_TONES; tone++) {
    gboolean is_waiting = tone % 2 == 1;
    SondeColour colour =
        tone < 2 ? background : sonde_lens_get_shade_colour(lens, tone / 2, is_waiting);
    if (tone / 2 >= SONDE_DIMMED)
      colour = sonde_mix_colours(sonde_mix_colours(colour, 0x808080, 0.3), background, 0.25);
    for (int is_on_line = 0; is_on_line < 2; is_on_line++)
      inks->pixels[is_on_line][tone] =
          mix_ink(colour, background, is_waiting && tone >= 2, is_on_line);
  }
}

static guint32 *get_line(const SondeCanvas *canvas, int y) {
  return canvas->pixels + y * canvas->stride;
}

typedef struct {
  const SondeScene *scene;
  const GArray *bands;
  const SondeCanvas *canvas;
  const SondeProbes *probes;
  Inks inks;
  guint8 *hatching; // By x + y, whether that is on a line.
  gint next;
} Painter;

static gboolean is_on_hatching(const SondeCanvas *canvas, int diagonal) {
  return diagonal % (HATCH_POINTS * canvas->scale) < HATCH_POINTS * canvas->scale / 4;
}

void sonde_canvas_fill(const SondeCanvas *canvas, int left, int top, int right, int bottom,
                       SondeColour colour, gboolean is_waiting) {
  guint32 inks[] = {mix_ink(colour, canvas->background, is_waiting, FALSE),
                    mix_ink(colour, canvas->background, is_waiting, TRUE)};
  for (int y = top; y < MIN(bottom, canvas->height); y++)
    for (int x = left; x < MIN(right, canvas->width); x++)
      get_line(canvas, y)[x] = inks[is_waiting && is_on_hatching(canvas, x + y)];
}

static guint8 *new_hatching(const SondeCanvas *canvas) {
  int period = HATCH_POINTS * canvas->scale;
  guint8 *hatching = g_new(guint8, canvas->width + period);
  for (int i = 0; i < canvas->width + period; i++)
    hatching[i] = is_on_hatching(canvas, i);
  return hatching;
}

static void paint_band(const Painter *self, const SondeBand *band, SondeCell *cells) {
  enum { PARTED_POINTS = 6 };
  const SondeCanvas *canvas = self->canvas;
  const guint8 *shades = self->scene->lens->shade_by_context;
  int period = HATCH_POINTS * canvas->scale, width = canvas->width;
  int bottom = band->bottom -
               (band->bottom - band->top >= PARTED_POINTS * canvas->scale ? canvas->scale : 0);
  sonde_scene_probe(self->scene, band->row, self->probes, cells);
  for (int y = band->top; y < band->bottom; y++) {
    guint32 *restrict line = get_line(canvas, y);
    const guint8 *hatching = self->hatching + y % period;
    if (y >= bottom)
      memset(cells, 0, width * sizeof *cells);
    if (y < bottom && y >= band->top + period)
      memcpy(line, get_line(canvas, y - period), width * sizeof *line);
    else
      for (int x = 0; x < width; x++)
        line[x] = self->inks.pixels[hatching[x]][get_tone(shades, cells[x])];
  }
}

enum { BATCH = 8 };

static void paint_some(gpointer, gpointer data) {
  Painter *self = data;
  g_autofree SondeCell *cells = g_new(SondeCell, self->canvas->width);
  for (guint first; (first = g_atomic_int_add(&self->next, BATCH)) < self->bands->len;)
    for (guint i = first; i < MIN(first + BATCH, self->bands->len); i++)
      paint_band(self, &g_array_index(self->bands, SondeBand, i), cells);
}

void sonde_paint_bands(const SondeScene *scene, const GArray *bands, const SondeCanvas *canvas) {
  enum { CELLS_PER_WORKER = 1 << 18, MOST_WORKERS = 8 };
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns, canvas->width);
  g_autofree guint8 *hatching = new_hatching(canvas);
  Painter painter = {scene, bands, canvas, probes, .hatching = hatching};
  mix_inks(scene->lens, canvas->background, &painter.inks);
  g_autoptr(GPtrArray) workers = g_ptr_array_new();
  while (workers->len < MIN(bands->len * canvas->width / CELLS_PER_WORKER, MOST_WORKERS))
    g_ptr_array_add(workers, &painter);
  if (workers->len > 1)
    sonde_job_run_parallel(NULL, "", workers, paint_some, &painter, NULL);
  paint_some(NULL, &painter);
  sonde_canvas_fill(canvas, 0,
                    bands->len ? g_array_index(bands, SondeBand, bands->len - 1).bottom : 0,
                    canvas->width, canvas->height, canvas->background, FALSE);
}

// Work lies at the bottom, waiting on it, and gaps on top.
static void paint_column(const SondeCanvas *canvas, const Inks *inks, const guint8 *hatching, int x,
                         const guint16 *counts, guint total) {
  int y = canvas->height, period = HATCH_POINTS * canvas->scale;
  for (guint i = 0, sum = 0; i < N_TONES; i++) {
    guint tone = i % 256 * 2 + i / 256;
    sum += tone < 2 ? 0 : counts[tone];
    for (int top = canvas->height - (int)((sum * canvas->height + total / 2) / total);
         counts[tone] && y > top;) {
      y--;
      get_line(canvas, y)[x] = inks->pixels[hatching[x + y % period]][tone];
    }
  }
  while (y-- > 0)
    get_line(canvas, y)[x] = inks->pixels[0][0];
}

// Few rows are probed several times in each column.
void sonde_paint_summary(const SondeScene *scene, const SondeCanvas *canvas) {
  enum { MOST_ROWS = 128, MOST_REPEATS = 16 };
  guint first, end;
  sonde_scene_find_rows(scene, &first, &end);
  guint n_rows = MIN(end - first, MOST_ROWS),
        repeats = MIN(MOST_ROWS / MAX(n_rows, 1), MOST_REPEATS);
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns, canvas->width * repeats);
  g_autofree SondeCell *cells = g_new(SondeCell, probes->count);
  g_autofree guint16 *counts = g_new0(guint16, (gsize)canvas->width * N_TONES);
  for (guint i = 0; i < n_rows; i++) {
    sonde_scene_probe(scene, sonde_pick_nth(i, n_rows, first, end), probes, cells);
    for (guint at = 0; at < probes->count; at++)
      counts[(gsize)(at / repeats) * N_TONES +
             get_tone(scene->lens->shade_by_context, cells[at])]++;
  }
  Inks inks;
  mix_inks(scene->lens, canvas->background, &inks);
  g_autofree guint8 *hatching = new_hatching(canvas);
  for (int x = 0; x < canvas->width; x++)
    paint_column(canvas, &inks, hatching, x, counts + (gsize)x * N_TONES, MAX(n_rows, 1) * repeats);
}

static int compare_shades(const void *a, const void *b, void *sums) {
  guint x = ((const guint *)sums)[*(const guint8 *)a],
        y = ((const guint *)sums)[*(const guint8 *)b];
  return (x < y) - (x > y);
}

void sonde_paint_totals(const SondeScene *scene, const GArray *bands, const SondeCanvas *canvas) {
  enum { N_SHADES = N_TONES / 2, PROBES_IN_ALL = 1 << 16 };
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns,
                       CLAMP(PROBES_IN_ALL / MAX(bands->len, 1), 64, 4096));
  g_autofree SondeCell *cells = g_new(SondeCell, probes->count);
  g_autofree guint16 *counts = g_new0(guint16, (gsize)bands->len * N_SHADES + 1);
  guint sums[N_SHADES] = {0}, longest = 1;
  for (gsize band = 0; band < bands->len; band++) {
    sonde_scene_probe(scene, g_array_index(bands, SondeBand, band).row, probes, cells);
    guint length = 0;
    for (guint i = 0; i < probes->count; i++) {
      guint shade = scene->lens->shade_by_context[sonde_cell_get_context(cells[i])],
            works = cells[i] && !sonde_cell_is_waiting(cells[i]);
      counts[band * N_SHADES + shade] += works;
      sums[shade] += works;
      length += works;
    }
    longest = MAX(longest, length);
  }
  guint8 order[N_SHADES];
  for (guint shade = 0; shade < N_SHADES; shade++)
    order[shade] = shade;
  qsort_r(order, N_SHADES, 1, compare_shades, sums);
  Inks inks;
  mix_inks(scene->lens, canvas->background, &inks);
  sonde_canvas_fill(canvas, 0, 0, canvas->width, canvas->height, canvas->background, FALSE);
  for (gsize i = 0; i < bands->len; i++) {
    const SondeBand *band = &g_array_index(bands, SondeBand, i);
    int inset =
        MAX((band->bottom - band->top) / 8, (band->bottom - band->top - 28 * canvas->scale) / 2);
    for (guint place = 0, sum = 0; place < N_SHADES && sums[order[place]]; place++) {
      guint left = sum * canvas->width / longest;
      sum += counts[i * N_SHADES + order[place]];
      sonde_canvas_fill(canvas, (int)left, band->top + inset, (int)(sum * canvas->width / longest),
                        band->bottom - inset, inks.pixels[0][(gsize)order[place] * 2], FALSE);
    }
  }
}
