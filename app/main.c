#include "accessible-names.h"
#include "config.h"
#include "installation.h"
#include "shortcuts.h"
#include "text-size.h"
#include "toolkit.h"
#include "window.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

static const char *first_page;

static void on_new_window(GSimpleAction *, GVariant *, gpointer application) {
  gtk_window_present(GTK_WINDOW(sonde_window_new(application)));
}

static void on_about(GSimpleAction *, GVariant *, gpointer application) {
  sonde_show_about(gtk_application_get_active_window(application));
}

// A window that is recording may refuse to close.
static void on_quit(GSimpleAction *, GVariant *, gpointer application) {
  g_autoptr(GList) windows = g_list_copy(gtk_application_get_windows(application));
  for (const GList *window = windows; window; window = window->next)
    gtk_window_close(window->data);
}

static void on_startup(GtkApplication *application) {
  static const GActionEntry actions[] = {
      {"new-window", on_new_window}, {"about", on_about}, {"quit", on_quit}};
  gtk_source_init();
  sonde_name_controls();
  sonde_apply_text_size();
  gtk_window_set_default_icon_name(APP_ID);
  g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions),
                                  application);
  sonde_add_application_shortcuts(application);
}

static void on_activate(GtkApplication *application) {
  on_new_window(NULL, NULL, application);
}

static SondeOpening *start_opening(GFile *file) {
  g_autofree char *name = g_file_get_parse_name(file);
  return sonde_opening_start(g_file_peek_path(file) ? g_file_peek_path(file) : name);
}

static void on_open(GtkApplication *application, GFile **files, int count, const char *,
                    SondeOpening **early) {
  for (int i = 0; i < count; i++) {
    SondeOpening *opening = *early ? g_steal_pointer(early) : start_opening(files[i]);
    SondeWindow *window = sonde_window_new(application);
    sonde_window_open(window, opening, first_page);
    gtk_window_present(GTK_WINDOW(window));
  }
}

// A lone run loads while GTK starts, which must then leave the locale alone.
static SondeOpening *start_early(int argc, char **argv) {
  gtk_disable_setlocale();
  if (argc != 2 + 2 * (argc > 1 && g_str_equal(argv[1], "--page")) || *argv[argc - 1] == '-')
    return NULL;
  g_autoptr(GFile) file = g_file_new_for_commandline_arg(argv[argc - 1]);
  return start_opening(file);
}

int main(int argc, char **argv) {
  sonde_installation_set_up_locale();
  SondeOpening *early = start_early(argc, argv);
  g_set_application_name(_("Sonde"));
  // Each start is a process of its own, as programs must run in that shell's environment.
  g_autoptr(AdwApplication) application =
      adw_application_new(APP_ID, G_APPLICATION_HANDLES_OPEN | G_APPLICATION_NON_UNIQUE);
  const GOptionEntry options[] = {{"page", 0, 0, G_OPTION_ARG_STRING, (gpointer)&first_page,
                                   N_("The page that a run opens on"), N_("PAGE")},
                                  {0}};
  g_application_add_main_option_entries(G_APPLICATION(application), options);
  g_signal_connect(application, "startup", G_CALLBACK(on_startup), NULL);
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
  g_signal_connect(application, "open", G_CALLBACK(on_open), &early);
  return g_application_run(G_APPLICATION(application), argc, argv);
}
