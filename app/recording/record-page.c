#include "record-page.h"

#include "event-picker.h"
#include "installation.h"
#include "output-view.h"
#include "process-picker.h"
#include "settings.h"
#include "toolkit.h"

#include <glib/gi18n.h>

struct _SondeRecordPage {
  AdwBin parent_instance;
  GtkEditable *fields[SONDE_N_TYPED_FIELDS];
  GtkToggleButton *starts_program, *attaches;
  AdwActionRow *process_row;
  SondeProcessInfo process; // Only its identity. The pid is 0 until one is picked.
  AdwStatusPage *no_output;
  GtkWidget *form, *record_button, *stop_button, *look_button, *result_button, *output_scroller;
  AdwButtonContent *record_content, *stop_content;
  GtkLabel *elapsed, *status;
  GtkStack *outputs;
  SondeOutputView *output;
  SondeRecording *recording;
  GtkSwitch *weak;
  SondeBatch *batch, *last_batch;
};

G_DEFINE_FINAL_TYPE(SondeRecordPage, sonde_record_page, ADW_TYPE_BIN)

// In the template and in the settings.
static const char *const field_names[SONDE_N_TYPED_FIELDS] = {
    "program", "arguments", "folder", "environment", "launcher",
    "events",  "repeats",   "sizes",  "duration"};
static guint changed_signal;

SondeRecording *sonde_record_page_get_recording(SondeRecordPage *self) {
  return self->recording;
}

SondeOpening *sonde_record_page_open_result(SondeRecordPage *self) {
  return sonde_batch_open(self->batch);
}

gboolean sonde_record_page_can_compare(SondeRecordPage *self) {
  return self->last_batch && !sonde_record_page_is_recording(self) &&
         sonde_batch_can_compare(self->last_batch, self->batch);
}

SondeOpening *sonde_record_page_open_comparison(SondeRecordPage *self) {
  return sonde_batch_open_comparison(self->last_batch, self->batch);
}

gboolean sonde_record_page_is_recording(SondeRecordPage *self) {
  return self->recording && sonde_recording_is_running(self->recording);
}

static void show_status(SondeRecordPage *self, const char *text, gboolean is_error) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gtk_label_set_text(self->status, valid);
  gtk_widget_set_css_classes(GTK_WIDGET(self->status),
                             (const char *[]){is_error ? "error" : "dim-label", NULL});
}

static void show_state(SondeRecordPage *self) {
  gboolean is_running = sonde_recording_is_running(self->recording);
  gboolean is_stopping = sonde_recording_is_stopping(self->recording);
  gboolean has_run = !is_running && sonde_recording_has_run(self->recording);
  gtk_widget_set_visible(self->stop_button, is_running);
  gtk_widget_set_visible(self->look_button, is_running);
  gtk_widget_set_visible(self->record_button, !is_running);
  gtk_widget_set_visible(self->result_button, has_run);
  gtk_widget_set_visible(GTK_WIDGET(self->elapsed), is_running || has_run);
  gtk_widget_set_sensitive(self->form, !is_running);
  adw_button_content_set_label(self->record_content, has_run ? _("Record _Again") : _("_Record"));
  adw_button_content_set_label(self->stop_content, is_stopping ? _("Force _Stop") : _("_Stop"));
  g_autofree char *failure = is_running ? NULL : sonde_recording_dup_failure(self->recording);
  g_autofree char *progress = sonde_batch_dup_progress(self->batch);
  const char *state = is_running ? (is_stopping ? _("Stopping…") : progress)
                                 : (is_stopping ? _("Stopped") : _("Finished"));
  show_status(self, failure ? failure : state, failure != NULL);
}

static void on_output(SondeRecordPage *self, const char *text) {
  int seconds = (int)sonde_recording_get_elapsed_seconds(self->recording);
  g_autofree char *clock = seconds < 3600 ? g_strdup_printf("%d:%02d", seconds / 60, seconds % 60)
                                          : g_strdup_printf("%d:%02d:%02d", seconds / 3600,
                                                            seconds / 60 % 60, seconds % 60);
  gtk_label_set_text(self->elapsed, clock);
  sonde_output_view_append(self->output, text);
}

static void on_ended(SondeRecordPage *self);

static void follow(SondeRecordPage *self, SondeRecording *recording) {
  g_set_object(&self->recording, recording);
  sonde_follow(recording, "output", on_output, self);
  sonde_follow(recording, "ended", on_ended, self);
  on_output(self, "");
}

static void on_ended(SondeRecordPage *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeRecording) next = sonde_batch_advance(self->batch, self->recording, &error);
  if (next)
    follow(self, next);
  show_state(self);
  if (error)
    show_status(self, error->message, TRUE);
  g_signal_emit(self, changed_signal, 0);
}

static gboolean shows_example(SondeRecordPage *self) {
  g_autofree char *example = sonde_installation_dup_path(SONDE_PART_EXAMPLE);
  return g_str_equal(gtk_editable_get_text(self->fields[SONDE_FIELD_PROGRAM]), example);
}

static void fill_from_settings(SondeRecordPage *self) {
  for (int i = 0; i < SONDE_N_TYPED_FIELDS; i++) {
    g_autofree char *text = sonde_settings_dup_field(field_names[i]);
    gtk_editable_set_text(self->fields[i], text);
  }
}

void sonde_record_page_show_example(SondeRecordPage *self, gboolean is_example) {
  g_autofree char *example = sonde_installation_dup_path(SONDE_PART_EXAMPLE);
  if (!sonde_record_page_is_recording(self))
    gtk_toggle_button_set_active(self->starts_program, TRUE);
  if (is_example) {
    g_autofree char *folder = sonde_dup_own_runs_folder();
    for (int i = 0; i < SONDE_N_TYPED_FIELDS; i++)
      gtk_editable_set_text(self->fields[i], "");
    gtk_editable_set_text(self->fields[SONDE_FIELD_PROGRAM], example);
    gtk_editable_set_text(self->fields[SONDE_FIELD_FOLDER], folder);
  } else if (shows_example(self) && !sonde_record_page_is_recording(self)) {
    fill_from_settings(self);
    adw_button_content_set_label(self->record_content, _("_Record"));
  }
}

static void show_refusal(SondeRecordPage *self, gpointer field, const char *message) {
  gtk_widget_add_css_class(field, "error");
  gtk_widget_grab_focus(field);
  gtk_widget_set_visible(GTK_WIDGET(self->elapsed), FALSE);
  show_status(self, message, TRUE);
}

void sonde_record_page_start(SondeRecordPage *self) {
  gboolean attaches = gtk_toggle_button_get_active(self->attaches);
  if (attaches && !sonde_process_info_is_running(&self->process)) {
    show_refusal(self, self->process_row,
                 self->process.pid ? _("The process has ended. Choose another")
                                   : _("Choose a process first"));
    return;
  }
  g_autofree char *pid = g_strdup_printf("%d", self->process.pid);
  const char *texts[SONDE_N_FIELDS] = {[SONDE_FIELD_PROCESS] = attaches ? pid : ""};
  for (int i = 0; i < SONDE_N_TYPED_FIELDS; i++) {
    texts[i] = gtk_editable_get_text(self->fields[i]);
    gtk_widget_remove_css_class(GTK_WIDGET(self->fields[i]), "error");
    if (!shows_example(self))
      sonde_settings_set_field(field_names[i], texts[i]);
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeBatch) batch = sonde_batch_new(texts, gtk_switch_get_active(self->weak), &error);
  g_autoptr(SondeRecording) recording = batch ? sonde_batch_advance(batch, NULL, &error) : NULL;
  if (!recording) {
    show_refusal(
        self, self->fields[error->domain == SONDE_FIELD_ERROR ? error->code : SONDE_FIELD_LAUNCHER],
        error->message);
    return;
  }
  // A batch that failed is no base, and so does not take the place of one.
  if (self->batch && sonde_batch_has_succeeded(self->batch)) {
    g_clear_pointer(&self->last_batch, sonde_batch_free);
    self->last_batch = g_steal_pointer(&self->batch);
  }
  g_clear_pointer(&self->batch, sonde_batch_free);
  self->batch = g_steal_pointer(&batch);
  follow(self, recording);
  sonde_output_view_clear(self->output);
  gtk_stack_set_visible_child(self->outputs, self->output_scroller);
  gtk_widget_grab_focus(GTK_WIDGET(self->output));
  show_state(self);
  g_signal_emit(self, changed_signal, 0);
}

void sonde_record_page_stop(SondeRecordPage *self) {
  sonde_recording_stop(self->recording);
  show_state(self);
}

static void on_entry_activated(GtkWidget *row) {
  gtk_widget_activate_action(row, "win.record", NULL);
}

static void on_event_picked(SondeRecordPage *self, const char *name) {
  GtkEditable *field = self->fields[SONDE_FIELD_EVENTS];
  g_autofree char *text = g_strconcat(gtk_editable_get_text(field), " ", name, NULL);
  gtk_editable_set_text(field, g_strchug(text));
}

static void on_folder_chosen(gpointer self, const char *path, gpointer) {
  if (!path)
    return;
  g_autofree char *shown = g_filename_display_name(path);
  gtk_editable_set_text(SONDE_RECORD_PAGE(self)->fields[SONDE_FIELD_FOLDER], shown);
}

static void on_program_chosen(gpointer data, const char *path, gpointer) {
  if (!path)
    return;
  SondeRecordPage *self = data;
  g_autofree char *shown = g_filename_display_name(path), *folder = g_path_get_dirname(path);
  gtk_editable_set_text(self->fields[SONDE_FIELD_PROGRAM], shown);
  if (!*gtk_editable_get_text(self->fields[SONDE_FIELD_FOLDER]) && access(folder, W_OK) == 0)
    on_folder_chosen(self, folder, NULL);
}

static void choose_program(GtkWidget *self, const char *, GVariant *) {
  sonde_choose_path(self, _("Choose the Program"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                    on_program_chosen, NULL);
}

static void choose_folder(GtkWidget *self, const char *, GVariant *) {
  sonde_choose_path(self, _("Choose the Working Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                    NULL, on_folder_chosen, NULL);
}

static void on_mode_changed(SondeRecordPage *self) {
  gboolean attaches = gtk_toggle_button_get_active(self->attaches);
  adw_preferences_row_set_title(ADW_PREFERENCES_ROW(self->fields[SONDE_FIELD_EVENTS]),
                                attaches ? _("More Events, like page-faults")
                                         : _("More Events, like io or memory"));
  adw_status_page_set_description(
      self->no_output,
      attaches
          ? _("Choose a process and press Record. Its profile opens when the time is up or you "
              "press Stop.")
          : _("Choose a program and press Record. What it prints appears here, and its profile "
              "opens when it ends."));
  adw_button_content_set_label(self->record_content, _("_Record"));
}

static gboolean grab_focus(GtkWidget *widget) {
  SondeRecordPage *self = SONDE_RECORD_PAGE(widget);
  gboolean attaches = gtk_toggle_button_get_active(self->attaches);
  return gtk_widget_grab_focus(
      GTK_WIDGET(self->fields[attaches ? SONDE_FIELD_DURATION : SONDE_FIELD_PROGRAM]));
}

static void on_process_picked(SondeRecordPage *self, const SondeProcessInfo *process) {
  self->process = (SondeProcessInfo){process->pid, process->start_ticks};
  g_autofree char *title = g_strdup_printf(_("%s (process %d)"), process->name, process->pid);
  g_autofree char *command = g_strdelimit(g_strdup(process->command), "\n\t", ' ');
  g_object_set(self->process_row, "title", title, "subtitle", command, NULL);
  gtk_widget_remove_css_class(GTK_WIDGET(self->process_row), "error");
  gtk_widget_set_visible(GTK_WIDGET(self->elapsed), FALSE);
  show_status(self, "", FALSE);
  on_mode_changed(self);
  grab_focus(GTK_WIDGET(self));
}

static void pick_process(GSimpleAction *, GVariant *, gpointer data) {
  SondeRecordPage *self = data;
  gtk_widget_activate_action(data, "win.show-record", NULL);
  if (sonde_record_page_is_recording(self))
    return;
  if (sonde_installation_is_sandboxed()) {
    show_refusal(self, self->process_row,
                 _("A Flatpak cannot see running processes. For those, install Sonde without it"));
    return;
  }
  gtk_toggle_button_set_active(self->attaches, TRUE);
  SondeProcessPicker *picker = sonde_process_picker_new(GTK_WINDOW(gtk_widget_get_root(data)));
  sonde_follow(picker, "picked", on_process_picked, self);
  gtk_window_present(GTK_WINDOW(picker));
}

static void root(GtkWidget *widget) {
  static const GActionEntry action = {"pick-process", pick_process};
  GTK_WIDGET_CLASS(sonde_record_page_parent_class)->root(widget);
  g_action_map_add_action_entries(G_ACTION_MAP(gtk_widget_get_root(widget)), &action, 1, widget);
}

static void dispose(GObject *object) {
  SondeRecordPage *self = SONDE_RECORD_PAGE(object);
  g_clear_object(&self->recording);
  g_clear_pointer(&self->batch, sonde_batch_free);
  g_clear_pointer(&self->last_batch, sonde_batch_free);
  G_OBJECT_CLASS(sonde_record_page_parent_class)->dispose(object);
}

static void sonde_record_page_class_init(SondeRecordPageClass *class) {
  GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget->grab_focus = grab_focus;
  widget->root = root;
  changed_signal = g_signal_new("changed", SONDE_TYPE_RECORD_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action(widget, "record.choose-program", NULL, choose_program);
  gtk_widget_class_install_action(widget, "record.choose-folder", NULL, choose_folder);

  g_type_ensure(SONDE_TYPE_EVENT_PICKER);
  g_type_ensure(SONDE_TYPE_OUTPUT_VIEW);
  gtk_widget_class_set_template_from_resource(widget, "/org/sonde/Sonde/ui/record-page.ui");
  for (gsize i = 0; i < SONDE_N_TYPED_FIELDS; i++)
    gtk_widget_class_bind_template_child_full(
        widget, field_names[i], FALSE,
        (gssize)(offsetof(SondeRecordPage, fields) + i * sizeof(gpointer)));
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, form);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, starts_program);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, attaches);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, process_row);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, no_output);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, weak);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, record_button);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, record_content);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, stop_button);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, stop_content);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, look_button);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, result_button);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, elapsed);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, status);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, outputs);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, output_scroller);
  gtk_widget_class_bind_template_child(widget, SondeRecordPage, output);
  gtk_widget_class_bind_template_callback(widget, on_entry_activated);
  gtk_widget_class_bind_template_callback(widget, on_event_picked);
  gtk_widget_class_bind_template_callback(widget, on_mode_changed);
}

static void sonde_record_page_init(SondeRecordPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  fill_from_settings(self);
  on_mode_changed(self);
}
