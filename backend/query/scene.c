#include "scene.h"

#include <glib/gi18n.h>
#include <math.h>

SondeScene sonde_scene_copy(const SondeScene *self) {
  return (SondeScene){sonde_lens_ref(self->lens), g_array_ref(self->rows), self->viewport};
}

void sonde_scene_clear(SondeScene *self) {
  g_clear_pointer(&self->lens, sonde_lens_unref);
  g_clear_pointer(&self->rows, g_array_unref);
}

gboolean sonde_require_trace(const SondeDatabase *database, GError **error) {
  if (sonde_database_has_trace(database))
    return TRUE;
  g_set_error(
      error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
      sonde_database_get_facts(database)
          ? _("“%s” has no samples, and so no trace. Record the program with a larger input")
          : _("“%s” has no trace. Record the program with Sonde, or with “hpcrun -t”"),
      sonde_database_get_folder(database));
  return FALSE;
}

// By the sheet's profiles, which are its units when it runs across threads.
static double *measure_threads(const SondeSheet *sheet, guint metric) {
  g_autoptr(SondeSheet) threads =
      sonde_sheet_new(sheet->costs, sheet->metrics, SONDE_ACROSS_THREADS);
  return sonde_sheet_spread(threads, &(SondeMember){0}, 1, sonde_column(metric, SONDE_INCLUSIVE));
}

static int compare_places(gconstpointer a, gconstpointer b, gpointer values) {
  double x = ((const double *)values)[*(const guint32 *)a],
         y = ((const double *)values)[*(const guint32 *)b];
  return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x < y) - (x > y);
}

GArray *sonde_list_timeline_rows(SondeSheet *sheet, guint metric) {
  const GArray *profiles = sheet->costs->region.profiles;
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 place = 0; place < profiles->len; place++)
    if (sonde_database_get_trace_line(sheet->costs->tree->database,
                                      g_array_index(profiles, guint32, place))
            .length > 1)
      g_array_append_val(rows, place);
  g_autofree double *values =
      metric < sheet->metrics->count ? measure_threads(sheet, metric) : NULL;
  if (values)
    g_array_sort_with_data(rows, compare_places, values);
  for (guint i = 0; i < rows->len; i++)
    g_array_index(rows, guint32, i) =
        g_array_index(profiles, guint32, g_array_index(rows, guint32, i));
  return rows;
}

guint sonde_drop_idle_rows(GArray *rows, const SondeCosts *costs, const double *activity) {
  const SondeProfile *profiles = sonde_database_get_profiles(costs->tree->database, NULL);
  guint32 *list = (guint32 *)rows->data;
  guint count = rows->len, kept = 0;
  for (guint i = 0; i < count; i++)
    if (costs->selection.threads || profiles[list[i]].thread <= 0 || activity[list[i]] >= 0.01)
      list[kept++] = list[i];
  return count - g_array_set_size(rows, kept ? kept : count)->len;
}

// Threads are busy in CPU time, and GPU streams in their own times, each measured among their kind.
double *sonde_measure_activity(SondeCosts *whole) {
  const GArray *profiles = whole->region.profiles;
  double *activity = g_new0(double, profiles->len + 1);
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(whole, NULL, SONDE_ACROSS_THREADS);
  gboolean has_times =
      whole->n_metrics && g_str_has_suffix(whole->metrics[whole->main_metric].unit, "s");
  for (guint metric = 0; metric < whole->n_metrics; metric++) {
    const SondeMetric *info = &whole->metrics[metric];
    if (g_str_has_prefix(info->name, "Wait time") ||
        (metric && has_times && !g_str_has_suffix(info->unit, "s")))
      continue;
    g_autofree double *values = measure_threads(sheet, metric);
    double statistics[SONDE_N_STATISTICS];
    sonde_compute_statistics(values, profiles->len, statistics);
    for (guint i = 0; i < profiles->len; i++) {
      double *share = &activity[g_array_index(profiles, guint32, i)];
      *share = fmax(*share, isnan(values[i]) ? 1 : values[i] / statistics[SONDE_STATISTIC_MAX]);
    }
  }
  return activity;
}

SondeViewport sonde_scene_get_home(const SondeScene *self) {
  guint64 length_ns = sonde_get_run_length_ns(self->lens->tree->database);
  return (SondeViewport){0, fmax((double)length_ns, 1), 0, MAX(self->rows->len, 1)};
}

SondeViewport sonde_scene_get_selected(const SondeScene *self, const SondeCosts *costs) {
  SondeViewport viewport = sonde_scene_get_home(self);
  viewport.to_ns = fmin((double)costs->region.to_ns, viewport.to_ns);
  viewport.from_ns = fmin((double)costs->region.from_ns, viewport.to_ns);
  return viewport;
}

static void confine(double *from, double *to, double least, double limit) {
  double length = fmin(fmax(*to - *from, least), limit);
  *from = fmax(fmin((*from + *to - length) / 2, limit - length), 0);
  *to = fmin(*from + length, limit);
}

SondeViewport sonde_viewport_confine(SondeViewport viewport, const SondeViewport *home) {
  confine(&viewport.from_ns, &viewport.to_ns, SONDE_LEAST_VIEWPORT_NS, home->to_ns);
  confine(&viewport.first_row, &viewport.end_row, 1, home->end_row);
  return viewport;
}

void sonde_scene_find_rows(const SondeScene *self, guint *first, guint *end) {
  *end = MIN((guint)ceil(self->viewport.end_row), self->rows->len);
  *first = MIN((guint)self->viewport.first_row, *end);
}

GArray *sonde_scene_list_profiles(const SondeScene *self) {
  guint first, end;
  sonde_scene_find_rows(self, &first, &end);
  return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint32)),
                             (const guint32 *)self->rows->data + first, end - first);
}

const SondeProfile *sonde_scene_get_profile(const SondeScene *self, guint row) {
  return sonde_database_get_profiles(self->lens->tree->database, NULL) +
         g_array_index(self->rows, guint32, row);
}

void sonde_scene_probe(const SondeScene *self, guint row, const SondeProbes *probes,
                       SondeCell *cells) {
  sonde_trace_index_probe(sonde_trace_get_index(self->lens->tree->trace),
                          g_array_index(self->rows, guint32, row), probes, cells);
}

SondeCell sonde_scene_probe_at(const SondeScene *self, guint row, double time_ns) {
  g_autoptr(SondeProbes) probe = sonde_probes_new(time_ns, time_ns, 1);
  SondeCell cell;
  sonde_scene_probe(self, row, probe, &cell);
  return cell;
}

static int compare_shares(gconstpointer a, gconstpointer b) {
  const SondeShare *x = a, *y = b;
  double difference = y->fraction - x->fraction;
  return (difference > 0) - (difference < 0);
}

GArray *sonde_measure_region(const SondeLens *lens, const SondeRegion *region, const SondeJob *job,
                             GError **error) {
  g_autofree double *times = sonde_trace_add_up_time(lens->tree->trace, region, 1, job, error);
  if (!times)
    return NULL;
  GArray *shares = g_array_new(FALSE, FALSE, sizeof(SondeShare));
  g_autofree guint32 *places = g_new0(guint32, MAX(lens->tree->n_scopes, SONDE_N_ACTIVITIES));
  double total_ns = 0;
  for (SondeCell cell = 2; cell < lens->tree->n_contexts * 2; cell++) {
    if (times[cell] == 0)
      continue;
    guint32 key = sonde_lens_get_key(lens, cell);
    if (!places[key])
      places[key] = g_array_append_vals(shares, &(SondeShare){key}, 1)->len;
    SondeShare *share = &g_array_index(shares, SondeShare, places[key] - 1);
    *(sonde_cell_is_waiting(cell) ? &share->waiting_ns : &share->running_ns) += times[cell];
    total_ns += times[cell];
  }
  for (guint i = 0; i < shares->len; i++) {
    SondeShare *share = &g_array_index(shares, SondeShare, i);
    share->fraction = (share->running_ns + share->waiting_ns) / total_ns;
  }
  g_array_sort(shares, compare_shares);
  return shares;
}
