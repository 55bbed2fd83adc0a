#include "plot-view.h"

#include "commands.h"
#include "exporting.h"
#include "picture/plot-picture.h"
#include "toolkit.h"

#include <glib/gi18n.h>

struct _SondePlotView {
  GtkDrawingArea parent_instance;
  SondeRun *run;
  SondePlot *plot;
  SondeWork plotting;
  int lit; // The bar under the pointer, or -1.
};

G_DEFINE_FINAL_TYPE(SondePlotView, sonde_plot_view, GTK_TYPE_DRAWING_AREA)

enum { LINE = 22, MARGIN = 8 };

static SondeBox get_box(SondePlotView *self) {
  return (SondeBox){0, LINE, gtk_widget_get_width(GTK_WIDGET(self)),
                    gtk_widget_get_height(GTK_WIDGET(self)) - 2 * LINE};
}

static char *describe(SondePlotView *self) {
  const SondePlot *plot = self->plot;
  if (!plot->bars->len)
    return g_strdup(plot->sheet->costs->accuracy == SONDE_ROUGH ? _("Adding up…")
                    : sonde_sheet_has_units(plot->sheet)
                        ? _("This metric has no value here.")
                        : _("This database has only sums over its threads."));
  if (self->lit < 0)
    return sonde_plot_describe(plot);
  g_autofree char *label = sonde_plot_dup_label(plot, self->lit, FALSE);
  g_autofree char *height =
      sonde_plot_format_height(plot, g_array_index(plot->bars, SondeBar, self->lit).height);
  return g_strconcat(label, ": ", height, NULL);
}

static void draw(GtkDrawingArea *area, cairo_t *cairo, int width, int height, gpointer) {
  SondePlotView *self = SONDE_PLOT_VIEW(area);
  if (!self->plot)
    return;
  g_auto(SondeInk) ink = sonde_ink_for_widget(self, cairo);
  g_autofree char *subject = sonde_plot_dup_subject(self->plot), *foot = describe(self);
  sonde_ink_write(&ink, subject, (SondeBox){MARGIN, 2, width - 2 * MARGIN, LINE}, 0.5,
                  ink.foreground);
  sonde_draw_plot(&ink, self->plot, get_box(self),
                  sonde_plot_get_colour(self->plot, self->run->palette), self->lit);
  sonde_ink_write(&ink, foot,
                  (SondeBox){MARGIN,
                             self->plot->bars->len ? height - LINE - 2 : (height - LINE) / 2.0,
                             width - 2 * MARGIN, LINE},
                  0.5, self->lit < 0 ? sonde_ink_get_dim(&ink) : ink.foreground);
}

static void on_motion(SondePlotView *self, double x) {
  self->lit = self->plot ? sonde_find_bar(self->plot, get_box(self), x) : -1;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(SondePlotView *self) {
  on_motion(self, -1);
}

static void on_clicked(SondePlotView *self, int, double x) {
  on_motion(self, x);
  if (self->lit < 0 || self->plot->kind == SONDE_PLOT_HISTOGRAM)
    return;
  const SondeSheet *sheet = self->plot->sheet;
  g_autoptr(GArray) profiles = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < sheet->costs->region.profiles->len; i++)
    if (sheet->unit_by_place[i] == g_array_index(self->plot->bars, SondeBar, self->lit).unit)
      g_array_append_val(profiles, g_array_index(sheet->costs->region.profiles, guint32, i));
  sonde_run_select_profiles(self->run, profiles);
}

typedef struct {
  SondeSubject subject;
  SondePlotKind kind;
  SondePlot *plot;
} Plotting;

static void make_plot(gpointer data, const SondeJob *) {
  Plotting *self = data;
  self->plot = sonde_plot_new(self->subject.sheet, sonde_subject_get_members(&self->subject),
                              self->subject.members->len, self->subject.column, self->kind);
}

static void on_plotted(gpointer owner, gpointer data) {
  SondePlotView *self = owner;
  g_clear_pointer(&self->plot, sonde_plot_unref);
  self->plot = g_steal_pointer(&((Plotting *)data)->plot);
  g_autofree char *description = sonde_plot_describe(self->plot);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, description,
                                 -1);
  on_leave(self);
}

static void free_plotting(gpointer data) {
  Plotting *self = data;
  sonde_subject_clear(&self->subject);
  g_clear_pointer(&self->plot, sonde_plot_unref);
  g_free(self);
}

void sonde_plot_view_show(SondePlotView *self, SondeRun *run, const SondeSubject *subject,
                          SondePlotKind kind) {
  static const SondeWorkType type = {make_plot, on_plotted, free_plotting};
  if (g_set_object(&self->run, run))
    sonde_follow(run, "colours-changed", gtk_widget_queue_draw, self);
  if (!subject->sheet->costs->n_metrics)
    return;
  Plotting plotting = {.kind = kind};
  sonde_subject_set(&plotting.subject, subject);
  sonde_work_start(&self->plotting, self, &type, g_memdup2(&plotting, sizeof plotting));
}

static void write_plot(gpointer plot, const SondeJob *, FILE *stream, GError **) {
  sonde_export_plot(plot, SONDE_RECORDS_CSV, stream);
}

void sonde_plot_view_export(SondePlotView *self, const char *format) {
  if (!self->plot)
    return;
  g_autofree char *subject = sonde_plot_dup_subject(self->plot);
  if (g_str_equal(format, "csv"))
    sonde_export(self, self->run->database, "plot.csv", write_plot, sonde_plot_ref(self->plot),
                 (GDestroyNotify)sonde_plot_unref);
  else
    sonde_export_picture(
        self, self->plot->sheet->costs,
        &(SondePicture){SONDE_PICTURE_PLOT, .palette = self->run->palette, .plot = self->plot},
        subject, "plot", format);
}

static void finalize(GObject *object) {
  g_clear_pointer(&SONDE_PLOT_VIEW(object)->plot, sonde_plot_unref);
  g_clear_object(&SONDE_PLOT_VIEW(object)->run);
  G_OBJECT_CLASS(sonde_plot_view_parent_class)->finalize(object);
}

static void sonde_plot_view_class_init(SondePlotViewClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
}

static void sonde_plot_view_init(SondePlotView *self) {
  self->lit = -1;
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
  gpointer motion = sonde_attach(self, gtk_event_controller_motion_new());
  sonde_follow(motion, "motion", on_motion, self);
  sonde_follow(motion, "leave", on_leave, self);
  sonde_follow(sonde_attach(self, gtk_gesture_click_new()), "released", on_clicked, self);
}
