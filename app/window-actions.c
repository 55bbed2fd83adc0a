#include "window-private.h"

#include "commands.h"
#include "shortcut-list.h"
#include "toolkit.h"

#include <glib/gi18n.h>

static const char *get_recorded_folder(SondeWindow *self) {
  return sonde_recording_get_folder(sonde_record_page_get_recording(self->record_page));
}

static void show_start(GSimpleAction *, GVariant *, gpointer self) {
  sonde_window_show_page(self, SONDE_WINDOW(self)->start_page);
}

static void show_output(GSimpleAction *, GVariant *, gpointer self) {
  sonde_window_show_page(self, SONDE_WINDOW(self)->record_page);
}

static void show_record(GSimpleAction *, GVariant *, gpointer data) {
  SondeWindow *self = data;
  sonde_record_page_show_example(self->record_page, FALSE);
  sonde_window_show_page(self, self->record_page);
  gtk_widget_grab_focus(GTK_WIDGET(self->record_page));
}

static void record(GSimpleAction *, GVariant *, gpointer data) {
  SondeWindow *self = data;
  sonde_window_show_page(self, self->record_page);
  sonde_record_page_start(self->record_page);
}

static void record_example(GSimpleAction *, GVariant *, gpointer self) {
  sonde_record_page_show_example(SONDE_WINDOW(self)->record_page, TRUE);
  record(NULL, NULL, self);
}

static void stop(GSimpleAction *, GVariant *, gpointer self) {
  sonde_record_page_stop(SONDE_WINDOW(self)->record_page);
}

static void stop_and_close(GSimpleAction *, GVariant *, gpointer self) {
  SONDE_WINDOW(self)->closes_after_recording = TRUE;
  stop(NULL, NULL, self);
}

static void open_in_new_window(SondeWindow *self, SondeOpening *opening, const char *page) {
  SondeWindow *other = sonde_window_new(gtk_window_get_application(GTK_WINDOW(self)));
  sonde_window_open(other, opening, page);
  gtk_window_present(GTK_WINDOW(other));
}

static void look_now(GSimpleAction *, GVariant *, gpointer self) {
  open_in_new_window(self, sonde_opening_start(get_recorded_folder(self)), "stacks");
}

static gboolean shows_run(SondeWindow *self) {
  return gtk_stack_get_visible_child(self->pages) == GTK_WIDGET(self->run_holder);
}

void sonde_window_open_beside(SondeWindow *self, const char *path) {
  if (shows_run(self) || self->opening)
    open_in_new_window(self, sonde_opening_start(path), NULL);
  else
    sonde_window_open(self, sonde_opening_start(path), NULL);
}

static void on_run_chosen(gpointer self, const char *path, gpointer) {
  if (path)
    sonde_window_open_beside(self, path);
}

static void show_recorded(GSimpleAction *, GVariant *, gpointer self) {
  sonde_window_open_result(self, sonde_record_page_open_result(SONDE_WINDOW(self)->record_page));
}

static void compare(GSimpleAction *, GVariant *, gpointer self) {
  sonde_window_open_result(self,
                           sonde_record_page_open_comparison(SONDE_WINDOW(self)->record_page));
}

static void on_base_chosen(gpointer self, const char *path, gpointer) {
  if (!path)
    return;
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  g_ptr_array_add(paths, (gpointer)path);
  g_ptr_array_add(paths, SONDE_WINDOW(self)->folder);
  open_in_new_window(self, sonde_opening_start_study(SONDE_COMPARISON, paths, 1), NULL);
}

static void compare_with(GSimpleAction *, GVariant *, gpointer self) {
  sonde_choose_path(self, _("Choose the Base Run"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_base_chosen, NULL);
}

static void open_run(GSimpleAction *, GVariant *, gpointer self) {
  sonde_choose_path(self, _("Open a Run"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_run_chosen, NULL);
}

static void open_file(GSimpleAction *, GVariant *, gpointer self) {
  sonde_choose_path(self, _("Open a File of a Run"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                    on_run_chosen, NULL);
}

static void open_folder(GSimpleAction *, GVariant *folder, gpointer self) {
  sonde_window_open_beside(self, g_variant_get_bytestring(folder));
}

static void reload(GSimpleAction *, GVariant *, gpointer data) {
  SondeWindow *self = data;
  SondeRunPage *page = SONDE_RUN_PAGE(adw_bin_get_child(self->run_holder));
  sonde_window_open(self, sonde_opening_start(self->folder),
                    adw_view_stack_get_visible_child_name(sonde_run_page_get_pages(page)));
}

typedef enum {
  ALWAYS,
  WITH_RUN,
  WHILE_RECORDING,
  UNLESS_RECORDING,
  AFTER_RECORDING,
  AFTER_TWO
} Condition;

static void show_shortcuts(GSimpleAction *, GVariant *, gpointer self) {
  sonde_show_shortcuts(self);
}

static const struct {
  GActionEntry entry;
  Condition condition;
} actions[] = {
    {{"show-start", show_start}, ALWAYS},
    {{"show-record", show_record}, ALWAYS},
    {{"show-output", show_output}, ALWAYS},
    {{"show-shortcuts", show_shortcuts}, ALWAYS},
    {{"open", open_run}, ALWAYS},
    {{"open-file", open_file}, ALWAYS},
    {{"open-folder", open_folder, "ay"}, ALWAYS},
    {{"record", record}, UNLESS_RECORDING},
    {{"record-example", record_example}, UNLESS_RECORDING},
    {{"stop", stop}, WHILE_RECORDING},
    {{"stop-and-close", stop_and_close}, WHILE_RECORDING},
    {{"look-now", look_now}, WHILE_RECORDING},
    {{"show-recorded", show_recorded}, AFTER_RECORDING},
    {{"reload", reload}, WITH_RUN},
    {{"compare", compare}, AFTER_TWO},
    {{"compare-with", compare_with}, WITH_RUN},
};

void sonde_window_add_actions(SondeWindow *self) {
  for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
    g_action_map_add_action_entries(G_ACTION_MAP(self), &actions[i].entry, 1, self);
}

void sonde_window_update_actions(SondeWindow *self) {
  gboolean is_recording = sonde_record_page_is_recording(self->record_page);
  const gboolean holds[] = {[ALWAYS] = TRUE,
                            [WITH_RUN] = shows_run(self),
                            [WHILE_RECORDING] = is_recording,
                            [UNLESS_RECORDING] = !is_recording,
                            [AFTER_RECORDING] =
                                !is_recording && sonde_record_page_get_recording(self->record_page),
                            [AFTER_TWO] = sonde_record_page_can_compare(self->record_page)};
  for (gsize i = 0; i < G_N_ELEMENTS(actions); i++)
    sonde_enable_action(G_ACTION_MAP(self), actions[i].entry.name, holds[actions[i].condition]);
}
