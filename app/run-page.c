#include "run-page.h"

#include "commands.h"
#include "insight/study/study.h"
#include "views/answers/details-view.h"
#include "views/answers/overview-page.h"
#include "views/answers/parallel-page.h"
#include "views/answers/stacks-view.h"
#include "views/profile/profile-page.h"
#include "views/selection/selection-bar.h"
#include "views/timeline/timeline-page.h"

#include <glib/gi18n.h>

struct _SondeRunPage {
  AdwBin parent_instance;
  GtkWidget *notice, *reload_button;
  GtkLabel *notice_text;
  SondeSelectionBar *selection_bar;
  AdwViewStack *pages;
  // Each is filled when it is first shown.
  AdwBin *overview, *profile, *timeline, *parallel, *stacks, *details;
  SondeRun *run;
};

G_DEFINE_FINAL_TYPE(SondeRunPage, sonde_run_page, ADW_TYPE_BIN)

static GtkWidget *new_content(SondeRunPage *self, AdwBin *page) {
  if (page == self->overview)
    return sonde_overview_page_new(self->run);
  if (page == self->profile)
    return sonde_profile_page_new(self->run);
  if (page == self->timeline)
    return sonde_timeline_page_new(self->run);
  if (page == self->parallel)
    return sonde_parallel_page_new(self->run);
  return page == self->stacks ? sonde_stacks_view_new(self->run->sheet->costs)
                              : sonde_details_view_new(self->run->database);
}

static void fill_visible_page(SondeRunPage *self) {
  AdwBin *page = ADW_BIN(adw_view_stack_get_visible_child(self->pages));
  if (self->run && page && !adw_bin_get_child(page))
    adw_bin_set_child(page, new_content(self, page));
}

// A page of plain text takes the focus on its scroller. Else GTK would hand that to the header bar,
// where Enter leaves the run.
static void focus_visible_page(SondeRunPage *self) {
  fill_visible_page(self);
  if (!self->run || !gtk_widget_get_root(GTK_WIDGET(self)))
    return;
  GtkWidget *page = adw_bin_get_child(ADW_BIN(adw_view_stack_get_visible_child(self->pages)));
  if (!gtk_widget_grab_focus(page) && GTK_IS_SCROLLED_WINDOW(gtk_widget_get_first_child(page)))
    gtk_widget_grab_focus(gtk_widget_get_first_child(page));
}

static void on_sheet_changed(SondeRunPage *self) {
  adw_bin_set_child(self->stacks, NULL);
  fill_visible_page(self);
}

static void show_page(SondeRunPage *self, const char *name) {
  GtkWidget *page = adw_view_stack_get_child_by_name(self->pages, name);
  if (page && adw_view_stack_page_get_visible(adw_view_stack_get_page(self->pages, page)))
    adw_view_stack_set_visible_child(self->pages, page);
}

// A study has no time, and its profiles are runs.
static void hide_run_pages(SondeRunPage *self) {
  AdwBin *const pages[] = {self->timeline, self->parallel, self->stacks, self->details};
  for (gsize i = 0; i < G_N_ELEMENTS(pages); i++)
    adw_view_stack_page_set_visible(adw_view_stack_get_page(self->pages, GTK_WIDGET(pages[i])),
                                    FALSE);
  gtk_widget_set_visible(GTK_WIDGET(self->selection_bar), FALSE);
}

static void choose_page(GSimpleAction *, GVariant *name, gpointer self) {
  show_page(self, g_variant_get_string(name, NULL));
}

static void show_context(GSimpleAction *, GVariant *target, gpointer data) {
  SondeRunPage *self = data;
  SondeJump jump;
  g_variant_get(target, "(ubb)", &jump.context, &jump.to_source, &jump.to_call);
  adw_view_stack_set_visible_child(self->pages, GTK_WIDGET(self->profile));
  if (jump.context < self->run->whole->tree->n_contexts)
    sonde_profile_page_jump(SONDE_PROFILE_PAGE(adw_bin_get_child(self->profile)), jump);
}

static void show_notice(SondeRunPage *self) {
  const SondeFacts *facts = sonde_database_get_facts(self->run->database);
  const GPtrArray *notes = sonde_database_get_notes(self->run->database);
  guint count = notes->len + (self->run->load_failure != NULL);
  gtk_widget_set_visible(self->notice, count > 0);
  if (!count)
    return;
  const char *first = self->run->load_failure ? self->run->load_failure : notes->pdata[0];
  g_autofree char *text = g_strdup_printf(
      ngettext("%s There is %u more note.", "%s There are %u more notes.", count - 1), first,
      count - 1);
  gtk_label_set_text(self->notice_text, count > 1 ? text : first);
  gtk_widget_set_visible(self->reload_button, facts && !json_object_get_boolean_member_with_default(
                                                           facts->audit, "finished", TRUE));
}

SondeRunPage *sonde_run_page_new(SondeRun *run, const char *page) {
  static const GActionEntry actions[] = {{"page", choose_page, "s"},
                                         {"show-context", show_context, "(ubb)"}};
  SondeRunPage *self = g_object_new(SONDE_TYPE_RUN_PAGE, NULL);
  if (sonde_study_get_kind(run->database))
    hide_run_pages(self);
  show_page(self, page);
  self->run = g_object_ref(run);
  sonde_add_actions(self, "run", actions, G_N_ELEMENTS(actions));
  sonde_add_shortcuts(self, SONDE_KEYS_RUN);
  sonde_selection_bar_show(self->selection_bar, run);
  show_notice(self);
  fill_visible_page(self);
  sonde_follow(self->pages, "notify::visible-child", focus_visible_page, self);
  sonde_follow(self->selection_bar, "picked", focus_visible_page, self);
  sonde_follow(run, "sheet-changed", on_sheet_changed, self);
  sonde_follow(run, "failed", sonde_say, self);
  return self;
}

AdwViewStack *sonde_run_page_get_pages(SondeRunPage *self) {
  return self->pages;
}

static void dispose(GObject *object) {
  SondeRunPage *self = SONDE_RUN_PAGE(object);
  if (self->run)
    sonde_run_close(self->run);
  g_clear_object(&self->run);
  G_OBJECT_CLASS(sonde_run_page_parent_class)->dispose(object);
}

static void sonde_run_page_class_init(SondeRunPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(SONDE_TYPE_SELECTION_BAR);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/run-page.ui");
  gtk_widget_class_bind_template_child(widget, SondeRunPage, notice);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, notice_text);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, reload_button);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, selection_bar);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, pages);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, overview);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, profile);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, timeline);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, parallel);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, stacks);
  gtk_widget_class_bind_template_child(widget, SondeRunPage, details);
}

static void sonde_run_page_init(SondeRunPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
