#include "parallel-page.h"

#include "answer.h"
#include "chart-view.h"
#include "commands.h"
#include "listing-view.h"
#include "query/balance.h"
#include "query/traffic.h"

#include <glib/gi18n.h>
#include <math.h>

enum { CAUSES, SITES, FILES, N_LISTS, SIZES = N_LISTS, IO_SIZES, PAIRS, N_LISTINGS };

typedef struct {
  SondeBalance balance;
  SondeListing *listings[N_LISTINGS];
} Figures;

struct _SondeParallelPage {
  AdwBin parent_instance;
  GtkWidget *content, *messages, *hint;
  AdwPreferencesGroup *bars_section;
  GtkLabel *load_balance, *communication, *parallel;
  SondeChartView *bars, *sizes, *io_sizes, *matrix;
  AdwBin *causes, *sites, *files;

  SondeRun *run;
  SondeAnswer answer; // Figures.
};

G_DEFINE_FINAL_TYPE(SondeParallelPage, sonde_parallel_page, ADW_TYPE_BIN)

static void free_figures(gpointer data) {
  Figures *self = data;
  sonde_balance_clear(&self->balance);
  for (guint i = 0; i < N_LISTINGS; i++)
    sonde_listing_free(self->listings[i]);
  g_free(self);
}

static gpointer find(SondeSheet *sheet, const SondeJob *job) {
  static SondeListing *(*const listers[N_LISTINGS])(const SondeCosts *) = {
      sonde_list_wait_causes,   sonde_list_mpi_sites, sonde_list_files,
      sonde_list_message_sizes, sonde_list_io_sizes,  sonde_list_pairs};
  Figures figures = {0};
  if (!sonde_balance_measure(&figures.balance, sheet->costs, job, NULL))
    return NULL;
  for (guint i = 0; i < N_LISTINGS; i++)
    figures.listings[i] = listers[i](sheet->costs);
  return g_memdup2(&figures, sizeof figures);
}

// Filters change nothing here.
static gboolean is_same(const SondeCosts *last, const SondeCosts *next) {
  return sonde_selection_equal(&last->selection, &next->selection);
}

static const Figures *get_figures(const SondeParallelPage *self) {
  return self->answer.shown;
}

static void show_section(gpointer widget, const SondeListing *listing) {
  gtk_widget_set_visible(gtk_widget_get_ancestor(widget, ADW_TYPE_PREFERENCES_GROUP),
                         listing->rows->len > 0);
}

static double count_ranks(const SondeListing *pairs) {
  double count = 0;
  for (guint i = 0; i < pairs->rows->len; i++)
    count = fmax(count, 1 + fmax(sonde_listing_get(pairs, i)->cells[SONDE_PAIR_FROM].number,
                                 sonde_listing_get(pairs, i)->cells[SONDE_PAIR_TO].number));
  return count;
}

static void show_charts(SondeParallelPage *self) {
  const SondeBalance *balance = &get_figures(self)->balance;
  SondeListing *const *listings = get_figures(self)->listings;
  GtkLabel *const figures[] = {self->load_balance, self->communication, self->parallel};
  for (guint i = 0; i < G_N_ELEMENTS(figures); i++) {
    g_autofree char *text = sonde_listing_format(balance->efficiency, 0, i);
    gtk_label_set_text(figures[i], *text ? text : "–");
  }
  gboolean is_by_thread =
      balance->units->rows->len &&
      sonde_listing_get(balance->units, 0)->cells[SONDE_BALANCE_THREAD].number >= 0;
  adw_preferences_group_set_title(self->bars_section, is_by_thread
                                                          ? _("Where Each Thread’s Time Went")
                                                          : _("Where Each Rank’s Time Went"));
  sonde_chart_view_show(self->bars, &sonde_balance_chart,
                        (SondeChart){balance->units, .top = sonde_balance_get_efficiency(
                                                         balance, SONDE_EFFICIENCY_ELAPSED)});
  sonde_chart_view_show(self->sizes, &sonde_size_chart, (SondeChart){listings[SIZES]});
  sonde_chart_view_show(self->io_sizes, &sonde_size_chart, (SondeChart){listings[IO_SIZES]});
  sonde_chart_view_show(self->matrix, &sonde_matrix_chart,
                        (SondeChart){listings[PAIRS], .n_ranks = count_ranks(listings[PAIRS])});
  show_section(self->io_sizes, listings[IO_SIZES]);
  show_section(self->matrix, listings[PAIRS]);
  gtk_widget_set_visible(self->messages, listings[SIZES]->rows->len || listings[PAIRS]->rows->len);
}

static void show(gpointer page) {
  static const guint n_first[N_LISTS] = {[CAUSES] = 4, [SITES] = 8, [FILES] = 6};
  SondeParallelPage *self = page;
  AdwBin *const holders[N_LISTS] = {self->causes, self->sites, self->files};
  for (guint i = 0; i < N_LISTS; i++) {
    if (gtk_widget_get_focus_child(GTK_WIDGET(holders[i])))
      gtk_widget_grab_focus(GTK_WIDGET(self->bars));
    adw_bin_set_child(holders[i],
                      sonde_listing_view_new(get_figures(self)->listings[i], n_first[i], TRUE));
    show_section(holders[i], get_figures(self)->listings[i]);
  }
  show_charts(self);
  gtk_widget_set_visible(self->hint, !get_figures(self)->listings[FILES]->rows->len &&
                                         !self->answer.sheet->costs->selection.has_time);
}

// The trees then show that rank or thread alone.
static void on_bar_activated(SondeParallelPage *self, guint row) {
  const SondeListingRow *unit = sonde_listing_get(get_figures(self)->balance.units, row);
  const SondeProfile *who = sonde_database_get_profiles(self->run->database, NULL);
  const GArray *among = self->answer.sheet->costs->region.profiles;
  gint64 rank = (gint64)unit->cells[SONDE_BALANCE_RANK].number,
         thread = (gint64)unit->cells[SONDE_BALANCE_THREAD].number;
  g_autoptr(GArray) profiles = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < among->len; i++) {
    guint32 profile = g_array_index(among, guint32, i);
    if (who[profile].rank == rank && (thread < 0 || who[profile].thread == thread))
      g_array_append_val(profiles, profile);
  }
  sonde_run_select_profiles(self->run, profiles);
  gtk_widget_activate_action(GTK_WIDGET(self), "run.page", "s", "profile");
}

static void on_chart_activated(SondeParallelPage *self, guint row, SondeChartView *chart) {
  guint which = chart == self->matrix ? PAIRS : chart == self->sizes ? SIZES : IO_SIZES;
  sonde_show_context(self, sonde_listing_get(get_figures(self)->listings[which], row)->context,
                     TRUE);
}

static void zoom(GSimpleAction *, GVariant *steps, gpointer self) {
  sonde_chart_view_zoom(SONDE_PARALLEL_PAGE(self)->matrix, g_variant_get_int32(steps));
}

static void copy(GSimpleAction *, GVariant *, gpointer data) {
  const SondeParallelPage *self = data;
  if (!get_figures(self))
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  sonde_append_listing(text, get_figures(self)->balance.efficiency);
  sonde_append_listing(text, get_figures(self)->balance.units);
  for (guint i = 0; i < N_LISTS; i++)
    sonde_append_listing(text, get_figures(self)->listings[i]);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(data), text->str);
}

GtkWidget *sonde_parallel_page_new(SondeRun *run) {
  static const GActionEntry actions[] = {{"zoom", zoom, "i"}, {"copy", copy}};
  static const SondeAnswerType answer_type = {find, free_figures, is_same, show};
  if (!sonde_database_has_trace(run->database))
    return g_object_new(ADW_TYPE_STATUS_PAGE, "icon-name", "sonde-parallel-symbolic", "title",
                        _("No Trace"), "description",
                        _("This page needs to know when each rank did what. Record the program "
                          "with Sonde, or with “hpcrun -t”."),
                        NULL);
  SondeParallelPage *self = g_object_new(SONDE_TYPE_PARALLEL_PAGE, NULL);
  self->run = g_object_ref(run);
  sonde_add_actions(self, "parallel", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_PARALLEL);
  sonde_answer_follow(&self->answer, &answer_type, run, self, self->content);
  return GTK_WIDGET(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, GTK_WIDGET(SONDE_PARALLEL_PAGE(widget)->bars));
}

static void finalize(GObject *object) {
  sonde_answer_clear(&SONDE_PARALLEL_PAGE(object)->answer);
  g_object_unref(SONDE_PARALLEL_PAGE(object)->run);
  G_OBJECT_CLASS(sonde_parallel_page_parent_class)->finalize(object);
}

static void sonde_parallel_page_class_init(SondeParallelPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  g_type_ensure(SONDE_TYPE_CHART_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/parallel-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, content);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, messages);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, hint);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, load_balance);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, communication);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, parallel);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, bars_section);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, bars);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, sizes);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, io_sizes);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, matrix);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, causes);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, sites);
  gtk_widget_class_bind_template_child(widget, SondeParallelPage, files);
  gtk_widget_class_bind_template_callback(widget, on_bar_activated);
  gtk_widget_class_bind_template_callback(widget, on_chart_activated);
}

static void sonde_parallel_page_init(SondeParallelPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
