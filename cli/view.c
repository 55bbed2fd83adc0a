#include "command.h"

#include "installation.h"

#include <errno.h>
#include <unistd.h>

int sonde_command_view(int argc, char **argv) {
  static const char *const pages[] = {"overview", "profile", "timeline", "parallel",
                                      "stacks",   "details", NULL};
  g_autofree char *page = NULL;
  const GOptionEntry options[] = {
      {"page", 0, 0, G_OPTION_ARG_FILENAME, &page,
       N_("overview (the default), profile, timeline, parallel, stacks or details"), N_("PAGE")},
      {0}};
  const SondeSyntax syntax = {.arguments = N_("[DIR…]"),
                              .summary = N_("Opens Sonde’s window, or one for each run."),
                              .options = options};
  int chosen =
      sonde_parse_options(&syntax, &argc, &argv) ? sonde_choose("--page", page, pages) : -1;
  if (chosen < 0)
    return SONDE_EXIT_USAGE;
  g_autofree char *window = sonde_installation_dup_path(SONDE_PART_WINDOW);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, window);
  g_strv_builder_add(builder, "--page");
  g_strv_builder_add(builder, pages[chosen]);
  for (int i = 1; i < argc; i++)
    g_strv_builder_add(builder, argv[i]);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  execv(window, words);
  sonde_say(errno == ENOENT
                ? _("This Sonde has no window, as “%s” is not installed. “sonde report” "
                    "prints a run, and its folder opens on any other machine")
                : _("Cannot start “%s”"),
            window);
  return SONDE_EXIT_FAILURE;
}
