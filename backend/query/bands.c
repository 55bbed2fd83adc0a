#include "bands.h"

#include <math.h>

enum { N_KINDS = 8, N_SHADES = 32, PROBES_IN_ALL = 1 << 18, MOST_MARKED = 6, MARKED_POINTS = 3 };

// A main thread is compared with main threads, and a helper with the same helper of other ranks.
static guint get_kind(const SondeScene *scene, guint row) {
  const SondeProfile *profile = sonde_scene_get_profile(scene, row);
  return profile->gpu_stream >= 0 ? N_KINDS - 1
         : profile->rank < 0      ? 0
                                  : CLAMP(profile->thread, 0, N_KINDS - 2);
}

// By row from `first`: how surprising its shades are at their moments, beyond what is usual for its
// kind.
static float *measure_oddness(const SondeScene *scene, guint first, guint count) {
  guint n_probes = CLAMP(PROBES_IN_ALL / count, 16, 256);
  g_autoptr(SondeProbes) probes =
      sonde_probes_new(scene->viewport.from_ns, scene->viewport.to_ns, n_probes);
  g_autofree SondeCell *cells = g_new(SondeCell, n_probes);
  g_autofree guint8 *shades = g_new(guint8, (gsize)count * n_probes), *kinds = g_new(guint8, count);
  g_autofree guint32 *tallies = g_new0(guint32, (gsize)N_KINDS * n_probes * N_SHADES);
  double sizes[N_KINDS] = {0}, sums[N_KINDS] = {0}, squares[N_KINDS] = {0};
  for (gsize row = 0; row < count; row++) {
    sonde_scene_probe(scene, first + row, probes, cells);
    sizes[kinds[row] = get_kind(scene, first + row)]++;
    for (gsize i = 0; i < n_probes; i++) {
      guint shade = (scene->lens->shade_by_context[sonde_cell_get_context(cells[i])] * 2 +
                     sonde_cell_is_waiting(cells[i])) %
                    N_SHADES;
      tallies[(kinds[row] * (gsize)n_probes + i) * N_SHADES +
              (shades[row * n_probes + i] = shade)]++;
    }
  }
  g_autofree float *surprises = g_new0(float, (gsize)N_KINDS *n_probes *N_SHADES);
  for (gsize i = 0; i < (gsize)N_KINDS * n_probes * N_SHADES; i++)
    if (tallies[i])
      surprises[i] = log2f((float)sizes[i / N_SHADES / n_probes] / (float)tallies[i]);
  float *oddness = g_new0(float, count);
  for (gsize row = 0; row < count; row++) {
    for (gsize i = 0; i < n_probes; i++)
      oddness[row] +=
          surprises[(kinds[row] * (gsize)n_probes + i) * N_SHADES + shades[row * n_probes + i]];
    sums[kinds[row]] += oddness[row];
    squares[kinds[row]] += oddness[row] * oddness[row];
  }
  for (guint row = 0; row < count; row++) {
    double mean = sums[kinds[row]] / sizes[kinds[row]];
    oddness[row] = (float)((oddness[row] - mean) /
                           sqrt(fmax(squares[kinds[row]] / sizes[kinds[row]] - mean * mean, 1)));
  }
  return oddness;
}

// In standard deviations. Chance does not reach it among a million rows.
static const float ODD = 6;

static void mark_oddest(SondeBand *lines, int height, int scale, float *oddness, guint first) {
  for (int round = 0; round < MOST_MARKED; round++) {
    int oddest = 0;
    for (int y = 0; y < height; y++)
      oddest = oddness[lines[y].row - first] > oddness[lines[oddest].row - first] ? y : oddest;
    guint row = lines[oddest].row;
    if (oddness[row - first] < ODD)
      return;
    oddness[row - first] = 0;
    int top = MAX(MIN(oddest - scale, height - MARKED_POINTS * scale), 0);
    for (int y = top; y < MIN(top + MARKED_POINTS * scale, height); y++)
      if (!lines[y].is_odd)
        lines[y] = (SondeBand){row, y, y + 1, TRUE};
  }
}

GArray *sonde_plan_bands(const SondeScene *scene, int height, int scale) {
  GArray *bands = g_array_new(FALSE, FALSE, sizeof(SondeBand));
  const SondeViewport *view = &scene->viewport;
  guint first, end;
  sonde_scene_find_rows(scene, &first, &end);
  if (first >= end || height <= 0)
    return bands;
  double step = (view->end_row - view->first_row) / height;
  g_autofree float *oddness =
      step * MARKED_POINTS * scale > 1 ? measure_oddness(scene, first, end - first) : NULL;
  g_autofree SondeBand *lines = g_new0(SondeBand, height);
  for (int y = 0; y < height; y++) {
    guint from = MIN((guint)(view->first_row + (y + (step < 1 ? 0.5 : 0)) * step), end - 1);
    guint to = step < 1          ? from + 1
               : y + 1 == height ? end
                                 : CLAMP((guint)(view->first_row + (y + 1) * step), from + 1, end);
    guint row = sonde_pick_between(from, to);
    for (guint other = from; oddness && other < to; other++)
      row = oddness[other - first] > fmaxf(oddness[row - first], ODD) ? other : row;
    lines[y] = (SondeBand){row, y, y + 1, FALSE};
  }
  if (oddness)
    mark_oddest(lines, height, scale, oddness, first);
  for (int y = 0; y < height; y++)
    if (y && lines[y].row == lines[y - 1].row) {
      g_array_index(bands, SondeBand, bands->len - 1).bottom++;
      g_array_index(bands, SondeBand, bands->len - 1).is_odd |= lines[y].is_odd;
    } else {
      g_array_append_val(bands, lines[y]);
    }
  return bands;
}

const SondeBand *sonde_find_band(const GArray *bands, int y) {
  for (guint i = 0; y >= 0 && i < bands->len; i++)
    if (y < g_array_index(bands, SondeBand, i).bottom)
      return &g_array_index(bands, SondeBand, i);
  return NULL;
}
