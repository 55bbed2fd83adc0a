#include "window-private.h"

#include "commands.h"
#include "settings.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE(SondeWindow, sonde_window, ADW_TYPE_APPLICATION_WINDOW)

static void show_recent(SondeWindow *self) {
  g_auto(GStrv) folders = sonde_settings_dup_recent();
  sonde_start_page_show_recent(self->start_page, (const char *const *)folders);
  g_menu_remove_all(self->recent_menu);
  for (char **folder = folders; *folder; folder++) {
    g_autofree char *name = g_filename_display_basename(*folder);
    sonde_menu_add(self->recent_menu, name, "win.open-folder", g_variant_new_bytestring(*folder));
  }
  if (!*folders)
    g_menu_append(self->recent_menu, _("No Recent Runs"), "win.nothing");
}

static void update_header(SondeWindow *self) {
  gpointer page = gtk_stack_get_visible_child(self->pages);
  gboolean is_run = page == self->run_holder;
  g_autofree char *name = is_run ? g_filename_display_basename(self->folder) : NULL;
  const char *title = _("Sonde");
  if (page == self->record_page)
    title = sonde_record_page_is_recording(self->record_page) ? _("Recording") : _("Record");
  else if (page == self->error_page)
    title = adw_status_page_get_title(self->error_page);
  gtk_window_set_title(GTK_WINDOW(self), name ? name : title);
  adw_window_title_set_title(self->plain_title, page == self->record_page ? title : _("Sonde"));
  gtk_stack_set_visible_child(self->titles, is_run ? (gpointer)self->switcher : self->plain_title);
  gtk_widget_set_visible(self->navigation, page != self->start_page);
  gboolean is_result =
      is_run && self->shows_result && !sonde_record_page_is_recording(self->record_page);
  gtk_widget_set_visible(self->record_button, page != self->record_page && !is_result);
  gtk_widget_set_visible(self->again_button, is_result);
  gtk_widget_set_visible(self->compare_button,
                         is_result && sonde_record_page_can_compare(self->record_page) &&
                             g_str_equal(sonde_recording_get_folder(
                                             sonde_record_page_get_recording(self->record_page)),
                                         self->folder));
  sonde_window_update_actions(self);
}

static void cancel_opening(SondeWindow *self) {
  g_clear_pointer(&self->opening, sonde_opening_free);
}

void sonde_window_show_page(SondeWindow *self, gpointer page) {
  if (page != self->loading_page)
    cancel_opening(self);
  if (page == self->start_page)
    show_recent(self);
  gtk_stack_set_visible_child(self->pages, page);
  update_header(self);
}

static void on_opening_progress(gpointer data, const char *stage, double fraction) {
  SondeWindow *self = data;
  gtk_progress_bar_set_text(self->progress, stage);
  gtk_progress_bar_set_fraction(self->progress, fraction);
  sonde_window_show_page(self, self->loading_page);
}

static void on_opened(gpointer data, SondeRun *run, const GError *error) {
  SondeWindow *self = data;
  sonde_settings_note_recent(self->folder, run != NULL);
  show_recent(self);
  if (run) {
    SondeRunPage *page = sonde_run_page_new(run, self->first_page);
    adw_view_switcher_set_stack(self->switcher, sonde_run_page_get_pages(page));
    adw_bin_set_child(self->run_holder, GTK_WIDGET(page));
    sonde_window_show_page(self, self->run_holder);
  } else {
    g_autofree char *valid = g_utf8_make_valid(error->message, -1);
    g_autofree char *markup = g_markup_escape_text(valid, -1);
    adw_status_page_set_description(self->error_page, markup);
    sonde_window_show_page(self, self->error_page);
  }
}

void sonde_window_open(SondeWindow *self, SondeOpening *opening, const char *page) {
  self->shows_result &= !g_strcmp0(self->folder, sonde_opening_get_folder(opening));
  g_free(self->folder);
  self->folder = g_strdup(sonde_opening_get_folder(opening));
  cancel_opening(self);
  self->opening = opening;
  self->first_page = g_intern_string(page ? page : "overview");
  sonde_opening_follow(opening, (SondeOpeningFollower){on_opening_progress, on_opened, self});
  if (!gtk_widget_get_visible(GTK_WIDGET(self)))
    on_opening_progress(self, "", 0);
}

void sonde_window_open_result(SondeWindow *self, SondeOpening *opening) {
  sonde_window_open(self, opening, NULL);
  self->shows_result = TRUE;
}

static void show_toast(SondeWindow *self, const char *text, const char *button,
                       const char *action) {
  AdwToast *toast = sonde_say(self->pages, text);
  adw_toast_set_button_label(toast, button);
  adw_toast_set_action_name(toast, action);
}

static void on_recording_changed(SondeWindow *self) {
  SondeRecording *recording = sonde_record_page_get_recording(self->record_page);
  update_header(self);
  if (sonde_recording_is_running(recording))
    return;
  gboolean has_run = sonde_recording_has_run(recording);
  g_autofree char *failure = sonde_recording_dup_failure(recording);
  if (has_run)
    sonde_settings_note_recent(sonde_recording_get_folder(recording), TRUE);
  if (self->closes_after_recording) {
    gtk_window_close(GTK_WINDOW(self));
  } else if (gtk_stack_get_visible_child(self->pages) != GTK_WIDGET(self->record_page)) {
    show_toast(self, failure ? failure : _("The recording has ended"), _("_Show"),
               has_run ? "win.show-recorded" : "win.show-output");
  } else if (has_run) {
    if (failure)
      show_toast(self, failure, _("Show _Output"), "win.show-output");
    sonde_window_open_result(self, sonde_record_page_open_result(self->record_page));
  }
}

static gboolean on_drop(SondeWindow *self, const GValue *value) {
  g_autoptr(GSList) files = gdk_file_list_get_files(g_value_get_boxed(value));
  for (const GSList *file = files; file; file = file->next) {
    g_autofree char *name = g_file_get_parse_name(file->data);
    sonde_window_open_beside(self,
                             g_file_peek_path(file->data) ? g_file_peek_path(file->data) : name);
  }
  return TRUE;
}

static gboolean close_request(GtkWindow *window) {
  SondeWindow *self = SONDE_WINDOW(window);
  if (!sonde_record_page_is_recording(self->record_page)) {
    cancel_opening(self);
    return GTK_WINDOW_CLASS(sonde_window_parent_class)->close_request(window);
  }
  sonde_window_show_page(self, self->record_page);
  show_toast(self, _("The program is still running"), _("Stop and _Close"), "win.stop-and-close");
  return TRUE;
}

static void dispose(GObject *object) {
  cancel_opening(SONDE_WINDOW(object));
  g_clear_pointer(&SONDE_WINDOW(object)->folder, g_free);
  G_OBJECT_CLASS(sonde_window_parent_class)->dispose(object);
}

static void sonde_window_class_init(SondeWindowClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  g_type_ensure(SONDE_TYPE_START_PAGE);
  g_type_ensure(SONDE_TYPE_RECORD_PAGE);

  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/window.ui");
  gtk_widget_class_bind_template_child(widget, SondeWindow, titles);
  gtk_widget_class_bind_template_child(widget, SondeWindow, plain_title);
  gtk_widget_class_bind_template_child(widget, SondeWindow, switcher);
  gtk_widget_class_bind_template_child(widget, SondeWindow, navigation);
  gtk_widget_class_bind_template_child(widget, SondeWindow, record_button);
  gtk_widget_class_bind_template_child(widget, SondeWindow, again_button);
  gtk_widget_class_bind_template_child(widget, SondeWindow, compare_button);
  gtk_widget_class_bind_template_child(widget, SondeWindow, recent_menu);

  gtk_widget_class_bind_template_child(widget, SondeWindow, pages);
  gtk_widget_class_bind_template_child(widget, SondeWindow, start_page);
  gtk_widget_class_bind_template_child(widget, SondeWindow, record_page);
  gtk_widget_class_bind_template_child(widget, SondeWindow, loading_page);
  gtk_widget_class_bind_template_child(widget, SondeWindow, progress);
  gtk_widget_class_bind_template_child(widget, SondeWindow, error_page);
  gtk_widget_class_bind_template_child(widget, SondeWindow, run_holder);
}

static void sonde_window_init(SondeWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  sonde_follow(sonde_attach(self, gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY)), "drop",
               on_drop, self);
  sonde_follow(self->record_page, "changed", on_recording_changed, self);
  sonde_window_add_actions(self);
  sonde_window_show_page(self, self->start_page);
}

SondeWindow *sonde_window_new(GtkApplication *application) {
  return g_object_new(SONDE_TYPE_WINDOW, "application", application, NULL);
}
