#include "plot.h"

#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

static int compare_heights(gconstpointer a, gconstpointer b) {
  double x = ((const SondeBar *)a)->height, y = ((const SondeBar *)b)->height;
  return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

static void fill_bins(SondePlot *self, const double *values, guint count) {
  enum { LEAST_BINS = 5, MOST_BINS = 40 };
  double least = self->statistics[SONDE_STATISTIC_MIN],
         most = self->statistics[SONDE_STATISTIC_MAX];
  guint n_bins = least == most ? 1 : (guint)CLAMP(ceil(sqrt(count)), LEAST_BINS, MOST_BINS);
  SondeBar *bins = (SondeBar *)g_array_set_size(self->bars, n_bins)->data;
  for (guint i = 0; i < n_bins; i++) {
    bins[i].from = i ? bins[i - 1].to : least;
    bins[i].to = i + 1 < n_bins ? least + (most - least) * (i + 1) / n_bins : most;
  }
  for (guint i = 0; i < count; i++) {
    guint bin = 0;
    while (bin + 1 < n_bins && values[i] >= bins[bin].to)
      bin++;
    bins[bin].height += !isnan(values[i]);
  }
}

SondePlot *sonde_plot_new(SondeSheet *sheet, const SondeMember *members, guint n_members,
                          guint column, SondePlotKind kind) {
  SondePlot *self = g_atomic_rc_box_new(SondePlot);
  *self = (SondePlot){sonde_sheet_ref(sheet), n_members ? members->scope : 0,
                      sonde_column_with(column, SONDE_STATISTIC_NONE), kind,
                      g_array_new(FALSE, TRUE, sizeof(SondeBar))};
  g_autofree double *values = sonde_sheet_spread(sheet, members, n_members, self->column);
  sonde_compute_statistics(values, sheet->units->len, self->statistics);
  if (isnan(self->statistics[SONDE_STATISTIC_MAX]))
    return self;
  if (kind == SONDE_PLOT_HISTOGRAM)
    fill_bins(self, values, sheet->units->len);
  for (guint i = 0; kind != SONDE_PLOT_HISTOGRAM && i < sheet->units->len; i++)
    g_array_append_vals(self->bars, &(SondeBar){values[i], i}, 1);
  if (kind == SONDE_PLOT_SORTED)
    g_array_sort(self->bars, compare_heights);
  return self;
}

SondePlot *sonde_plot_ref(SondePlot *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  SondePlot *self = data;
  sonde_sheet_unref(self->sheet);
  g_array_unref(self->bars);
}

void sonde_plot_unref(SondePlot *self) {
  g_atomic_rc_box_release_full(self, clear);
}

SondeColour sonde_plot_get_colour(const SondePlot *self, const SondePalette *palette) {
  return sonde_palette_get(palette,
                           sonde_call_tree_find_function(self->sheet->costs->tree, self->scope));
}

char *sonde_plot_dup_subject(const SondePlot *self) {
  enum { NAME_ROOM = 50 };
  g_autofree char *column = sonde_metrics_dup_column_title(self->sheet->metrics, self->column);
  g_autofree char *name =
      sonde_scope_dup_label(&self->sheet->costs->tree->scopes[self->scope], NAME_ROOM);
  // Translators: a column, and the row that it is of.
  return self->scope ? g_strdup_printf(_("%s of %s"), column, name) : g_steal_pointer(&column);
}

static char *format_value(const SondePlot *self, SondeStatistic statistic, double value) {
  return sonde_sheet_format(self->sheet, sonde_column_with(self->column, statistic), value);
}

char *sonde_plot_dup_label(const SondePlot *self, guint index, gboolean is_short) {
  const SondeBar *bar = &g_array_index(self->bars, SondeBar, index);
  if (self->kind != SONDE_PLOT_HISTOGRAM)
    return sonde_profile_dup_label(&g_array_index(self->sheet->units, SondeProfile, bar->unit),
                                   is_short);
  g_autofree char *from = format_value(self, SONDE_STATISTIC_MIN, bar->from);
  g_autofree char *to = format_value(self, SONDE_STATISTIC_MAX, bar->to);
  return g_strconcat(from, is_short ? NULL : " – ", to, NULL);
}

char *sonde_plot_format_height(const SondePlot *self, double height) {
  if (self->kind != SONDE_PLOT_HISTOGRAM)
    return format_value(self, SONDE_STATISTIC_MAX, height);
  guint count = (guint)height;
  return g_strdup_printf(self->sheet->across == SONDE_ACROSS_RANKS
                             ? ngettext("%u rank", "%u ranks", count)
                             : ngettext("%u thread", "%u threads", count),
                         count);
}

char *sonde_plot_describe(const SondePlot *self) {
  GString *text = g_string_new(NULL);
  for (SondeStatistic statistic = SONDE_STATISTIC_MIN; statistic < SONDE_N_STATISTICS;
       statistic++) {
    g_autofree char *value = format_value(self, statistic, self->statistics[statistic]);
    if (*value)
      g_string_append_printf(text, "%s%s %s", text->len ? " · " : "",
                             _(sonde_statistic_names[statistic]), value);
  }
  return g_string_free(text, FALSE);
}

void sonde_export_plot(const SondePlot *self, SondeRecordFormat format, FILE *stream) {
  g_autofree char *name = sonde_metrics_dup_column_name(self->sheet->metrics, self->column);
  gboolean has_bins = self->kind == SONDE_PLOT_HISTOGRAM;
  g_autoptr(SondeRecords) records =
      sonde_records_begin(stream, format,
                          has_bins ? (const char *[]){"from", "to", "count", NULL}
                                   : (const char *[]){"rank", "thread", "gpu_stream", name, NULL});
  for (guint i = 0; i < self->bars->len; i++) {
    const SondeBar *bar = &g_array_index(self->bars, SondeBar, i);
    if (has_bins) {
      sonde_records_add_number(records, bar->from);
      sonde_records_add_number(records, bar->to);
    } else {
      sonde_records_add_profile(records,
                                &g_array_index(self->sheet->units, SondeProfile, bar->unit));
    }
    sonde_records_add_number(records, bar->height);
  }
}
