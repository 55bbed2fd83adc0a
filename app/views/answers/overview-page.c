#include "overview-page.h"

#include "answer.h"
#include "chart-view.h"
#include "commands.h"
#include "exporting.h"
#include "finding-list.h"
#include "listing-view.h"

#include <glib/gi18n.h>

struct _SondeOverviewPage {
  AdwBin parent_instance;
  GtkWidget *content, *waiting, *export_button;
  GtkLabel *verdict;
  AdwBin *parts;

  SondeRun *run;
  SondeAnswer answer; // A SondeOverview.
};

G_DEFINE_FINAL_TYPE(SondeOverviewPage, sonde_overview_page, ADW_TYPE_BIN)

static gpointer find(SondeSheet *sheet, const SondeJob *job) {
  return sonde_overview_new(sheet, job);
}

static gboolean is_same(const SondeCosts *last, const SondeCosts *next) {
  return last == next;
}

static SondeOverview *get_overview(const SondeOverviewPage *self) {
  return self->answer.shown;
}

static void show_page(SondeOverviewPage *self, const char *name) {
  gtk_widget_activate_action(GTK_WIDGET(self), "run.page", "s", name);
}

static void on_activity_chosen(SondeOverviewPage *self, guint row) {
  SondeActivity activity =
      sonde_split_get_activity(get_overview(self)->parts[SONDE_OVERVIEW_SPLIT], row);
  show_page(self,
            activity == SONDE_ACTIVITY_COMPUTING || !sonde_database_has_trace(self->run->database)
                ? "profile"
                : "parallel");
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
      (SondeChart){get_overview(self)->parts[part], .top = get_overview(self)->n_threads});
  g_signal_connect_swapped(chart, "activated", on_chosen, self);
  return GTK_WIDGET(chart);
}

static GtkWidget *new_body(SondeOverviewPage *self, SondeOverviewPart part) {
  const SondeOverview *overview = get_overview(self);
  if (part == SONDE_OVERVIEW_SPLIT)
    return new_chart(self, part, &sonde_split_chart, G_CALLBACK(on_activity_chosen));
  if (part == SONDE_OVERVIEW_USE)
    return new_chart(self, part, &sonde_use_chart, G_CALLBACK(on_moment_chosen));
  if (part == SONDE_OVERVIEW_FINDINGS)
    return sonde_finding_list_new(overview);
  return sonde_listing_view_new(overview->parts[part],
                                sonde_overview_count_first(overview, part, 1), FALSE);
}

static GtkWidget *new_section(SondeOverviewPage *self, SondeOverviewPart part) {
  const SondeOverviewHeading *heading = &sonde_overview_headings[part];
  AdwPreferencesGroup *section =
      g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(heading->title), "description",
                   _(heading->hint), NULL);
  if (part == SONDE_OVERVIEW_SCALING) {
    GtkBox *plots = g_object_new(GTK_TYPE_BOX, "spacing", 18, "margin-bottom", 18, NULL);
    gtk_box_append(plots, new_chart(self, part, &sonde_speed_up_chart, G_CALLBACK(on_size_chosen)));
    gtk_box_append(plots,
                   new_chart(self, part, &sonde_efficiency_chart, G_CALLBACK(on_size_chosen)));
    adw_preferences_group_add(section, GTK_WIDGET(plots));
  }
  adw_preferences_group_add(section, new_body(self, part));
  return GTK_WIDGET(section);
}

// Processor use stands beside the split of the time.
static GtkWidget *new_parts(SondeOverviewPage *self) {
  enum { SPLIT_WIDTH = 360 };
  const SondeOverview *overview = get_overview(self);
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

static void show(gpointer page) {
  SondeOverviewPage *self = page;
  if (gtk_widget_get_focus_child(GTK_WIDGET(self->parts)))
    gtk_widget_grab_focus(self->export_button);
  gtk_label_set_text(self->verdict, get_overview(self)->verdict);
  adw_bin_set_child(self->parts, new_parts(self));
  gtk_widget_set_visible(self->waiting, FALSE);
}

typedef struct {
  SondeOverview *overview;
  SondeCosts *costs;
} WebPage;

static void free_page(gpointer data) {
  sonde_overview_unref(((WebPage *)data)->overview);
  sonde_costs_unref(((WebPage *)data)->costs);
  g_free(data);
}

static void write_page(gpointer data, const SondeJob *, FILE *stream, GError **) {
  const WebPage *page = data;
  sonde_overview_write_html(page->overview, page->costs, stream);
}

static void export(GSimpleAction *, GVariant *, gpointer data) {
  SondeOverviewPage *self = data;
  if (!get_overview(self))
    return;
  WebPage page = {sonde_overview_ref(get_overview(self)),
                  sonde_costs_ref(self->answer.sheet->costs)};
  sonde_export(self, self->run->database, "overview.html", write_page,
               g_memdup2(&page, sizeof page), free_page);
}

static void copy(GSimpleAction *, GVariant *, gpointer self) {
  const SondeOverview *overview = get_overview(self);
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
  static const SondeAnswerType answer_type = {find, (GDestroyNotify)sonde_overview_unref, is_same,
                                              show};
  SondeOverviewPage *self = g_object_new(SONDE_TYPE_OVERVIEW_PAGE, NULL);
  self->run = g_object_ref(run);
  sonde_add_actions(self, "overview", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_OVERVIEW);
  sonde_answer_follow(&self->answer, &answer_type, run, self, self->content);
  g_signal_connect_after(self, "map", G_CALLBACK(gtk_widget_grab_focus), NULL);
  return GTK_WIDGET(self);
}

static gboolean grab_focus(GtkWidget *widget) {
  return sonde_pass_focus(widget, SONDE_OVERVIEW_PAGE(widget)->export_button);
}

static void finalize(GObject *object) {
  sonde_answer_clear(&SONDE_OVERVIEW_PAGE(object)->answer);
  g_object_unref(SONDE_OVERVIEW_PAGE(object)->run);
  G_OBJECT_CLASS(sonde_overview_page_parent_class)->finalize(object);
}

static void sonde_overview_page_class_init(SondeOverviewPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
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
