#include "overview-page.h"

#include "../commands.h"
#include "../exporting.h"
#include "chart-view.h"
#include "finding-list.h"
#include "listing-view.h"

#include <glib/gi18n.h>

typedef struct {
  SondeSheet *sheet;
  SondeOverview *overview;
} Answer;

struct _SondeOverviewPage {
  AdwBin parent_instance;
  GtkWidget *content, *waiting, *export_button;
  GtkLabel *verdict;
  AdwBin *parts;

  SondeRun *run;
  Answer shown;
  SondeWork finding;
};

G_DEFINE_FINAL_TYPE(SondeOverviewPage, sonde_overview_page, ADW_TYPE_BIN)

static void clear_answer(Answer *self) {
  g_clear_pointer(&self->sheet, sonde_sheet_unref);
  g_clear_pointer(&self->overview, sonde_overview_unref);
}

static void free_answer(gpointer data) {
  clear_answer(data);
  g_free(data);
}

static void find(gpointer data, const SondeJob *job) {
  Answer *self = data;
  self->overview = sonde_overview_new(self->sheet, job);
}

static void show_page(SondeOverviewPage *self, const char *name) {
  gtk_widget_activate_action(GTK_WIDGET(self), "run.page", "s", name);
}

static void on_activity_chosen(SondeOverviewPage *self, guint row) {
  show_page(self,
            row == 0 || !sonde_database_has_trace(self->run->database) ? "profile" : "parallel");
}

static void on_moment_chosen(SondeOverviewPage *self) {
  show_page(self, "timeline");
}

static void on_size_chosen(SondeOverviewPage *self) {
  show_page(self, "profile");
}

static GtkWidget *new_chart(SondeOverviewPage *self, SondeOverviewPart part,
                            const SondeChartType *type, GCallback on_chosen) {
  enum { HEIGHT = 220 };
  SondeChartView *chart = g_object_new(SONDE_TYPE_CHART_VIEW, "content-height", HEIGHT, "hexpand",
                                       TRUE, "css-classes", (const char *[]){"card", NULL}, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(chart), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _(sonde_overview_headings[part].title), -1);
  sonde_chart_view_show(
      chart, type,
      (SondeChart){self->shown.overview->parts[part], .top = self->shown.overview->n_threads});
  g_signal_connect_swapped(chart, "activated", on_chosen, self);
  return GTK_WIDGET(chart);
}

static GtkWidget *new_body(SondeOverviewPage *self, SondeOverviewPart part) {
  const SondeOverview *overview = self->shown.overview;
  if (part == SONDE_OVERVIEW_SPLIT)
    return new_chart(self, part, &sonde_split_chart, G_CALLBACK(on_activity_chosen));
  if (part == SONDE_OVERVIEW_USE)
    return new_chart(self, part, &sonde_use_chart, G_CALLBACK(on_moment_chosen));
  if (part == SONDE_OVERVIEW_FINDINGS)
    return sonde_finding_list_new(overview);
  return sonde_listing_view_new(overview->parts[part], sonde_overview_headings[part].n_first,
                                FALSE);
}

static GtkWidget *new_label(const char *text, const char *const *styles) {
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                      PANGO_ELLIPSIZE_END, "css-classes", styles, NULL);
}

static GtkWidget *new_section(SondeOverviewPage *self, SondeOverviewPart part) {
  const SondeOverviewHeading *heading = &sonde_overview_headings[part];
  GtkBox *section = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 0));
  gtk_box_append(section, new_label(_(heading->title), (const char *[]){"heading", NULL}));
  gtk_box_append(
      section, new_label(_(heading->hint), (const char *[]){"dim-label", "caption", "hint", NULL}));
  if (part == SONDE_OVERVIEW_SCALING) {
    GtkBox *plots = g_object_new(GTK_TYPE_BOX, "spacing", 18, "margin-bottom", 18, NULL);
    gtk_box_append(plots, new_chart(self, part, &sonde_speed_up_chart, G_CALLBACK(on_size_chosen)));
    gtk_box_append(plots,
                   new_chart(self, part, &sonde_efficiency_chart, G_CALLBACK(on_size_chosen)));
    gtk_box_append(section, GTK_WIDGET(plots));
  }
  gtk_box_append(section, new_body(self, part));
  return GTK_WIDGET(section);
}

// Processor use stands beside the split of the time.
static GtkWidget *new_parts(SondeOverviewPage *self) {
  enum { SPLIT_WIDTH = 320 };
  const SondeOverview *overview = self->shown.overview;
  GtkBox *column = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 24)), *row = NULL;
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++) {
    if (!sonde_overview_has(overview, part) &&
        !(part == SONDE_OVERVIEW_FINDINGS && sonde_overview_has(overview, SONDE_OVERVIEW_SPLIT)))
      continue;
    GtkWidget *section = new_section(self, part);
    gtk_widget_set_hexpand(section, part != SONDE_OVERVIEW_SPLIT ||
                                        !sonde_overview_has(overview, SONDE_OVERVIEW_USE));
    gtk_widget_set_size_request(section, SPLIT_WIDTH, -1);
    if (!row || part != SONDE_OVERVIEW_USE)
      gtk_box_append(column,
                     GTK_WIDGET(row = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 18))));
    gtk_box_append(row, section);
  }
  return GTK_WIDGET(column);
}

static void on_found(gpointer owner, gpointer data) {
  SondeOverviewPage *self = owner;
  Answer *found = data, old = self->shown;
  if (!found->overview)
    return;
  self->shown = *found;
  *found = old;
  if (gtk_widget_get_focus_child(GTK_WIDGET(self->parts)))
    gtk_widget_grab_focus(self->export_button);
  gtk_label_set_text(self->verdict, self->shown.overview->verdict);
  adw_bin_set_child(self->parts, new_parts(self));
  gtk_widget_set_visible(self->waiting, FALSE);
  gtk_widget_set_opacity(self->content, 1);
}

static void bring_up_to_date(SondeOverviewPage *self) {
  static const SondeWorkType type = {find, on_found, free_answer};
  SondeSheet *sheet = self->run->sheet;
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || sheet->costs->accuracy == SONDE_ROUGH)
    return;
  sonde_work_cancel(&self->finding);
  gboolean is_current = self->shown.sheet && self->shown.sheet->costs == sheet->costs;
  gtk_widget_set_opacity(self->content, is_current ? 1 : 0.5);
  if (!is_current)
    sonde_work_start(&self->finding, self, &type,
                     g_memdup2(&(Answer){sonde_sheet_ref(sheet)}, sizeof(Answer)));
}

static void write_page(gpointer data, const SondeJob *, FILE *stream, GError **) {
  const Answer *answer = data;
  sonde_overview_write_html(answer->overview, answer->sheet->costs, stream);
}

static void export(GSimpleAction *, GVariant *, gpointer data) {
  SondeOverviewPage *self = data;
  if (!self->shown.overview)
    return;
  Answer answer = {sonde_sheet_ref(self->shown.sheet), sonde_overview_ref(self->shown.overview)};
  sonde_export(self, self->run->database, "overview.html", write_page,
               g_memdup2(&answer, sizeof answer), free_answer);
}

static void copy(GSimpleAction *, GVariant *, gpointer self) {
  const SondeOverview *overview = SONDE_OVERVIEW_PAGE(self)->shown.overview;
  if (!overview)
    return;
  g_autoptr(GString) text = g_string_append(g_string_new(overview->verdict), "\n\n");
  for (SondeOverviewPart part = 0; part < SONDE_N_OVERVIEW_PARTS; part++)
    if (overview->parts[part] && part != SONDE_OVERVIEW_USE)
      sonde_append_listing(text, overview->parts[part]);
  gdk_clipboard_set_text(gtk_widget_get_clipboard(self), text->str);
}

GtkWidget *sonde_overview_page_new(SondeRun *run) {
  static const GActionEntry actions[] = {{"export", export}, {"copy", copy}};
  static const SondeShortcut shortcuts[] = {{"<Control>e", "overview.export"},
                                            {"<Control>c", "overview.copy", TRUE}};
  SondeOverviewPage *self = g_object_new(SONDE_TYPE_OVERVIEW_PAGE, NULL);
  self->run = g_object_ref(run);
  sonde_add_actions(self, "overview", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, shortcuts, G_N_ELEMENTS(shortcuts));
  sonde_follow(run, "sheet-changed", bring_up_to_date, self);
  g_signal_connect_after(self, "map", G_CALLBACK(bring_up_to_date), NULL);
  g_signal_connect_after(self, "map", G_CALLBACK(gtk_widget_grab_focus), NULL);
  return GTK_WIDGET(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, SONDE_OVERVIEW_PAGE(widget)->export_button);
}

static void finalize(GObject *object) {
  clear_answer(&SONDE_OVERVIEW_PAGE(object)->shown);
  g_object_unref(SONDE_OVERVIEW_PAGE(object)->run);
  G_OBJECT_CLASS(sonde_overview_page_parent_class)->finalize(object);
}

static void dispose(GObject *object) {
  sonde_work_cancel(&SONDE_OVERVIEW_PAGE(object)->finding);
  G_OBJECT_CLASS(sonde_overview_page_parent_class)->dispose(object);
}

static void sonde_overview_page_class_init(SondeOverviewPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/overview-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeOverviewPage, content);
  gtk_widget_class_bind_template_child(widget, SondeOverviewPage, waiting);
  gtk_widget_class_bind_template_child(widget, SondeOverviewPage, export_button);
  gtk_widget_class_bind_template_child(widget, SondeOverviewPage, verdict);
  gtk_widget_class_bind_template_child(widget, SondeOverviewPage, parts);
}

static void sonde_overview_page_init(SondeOverviewPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
