#include "command.h"

#include "config.h"
#include "query/wording.h"

#include <errno.h>
#include <stdio.h>

void sonde_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *printable = sonde_dup_printable(text);
  fprintf(stderr, "sonde: %s\n", printable);
}

int sonde_fail(const GError *error, int status) {
  sonde_say("%s", error->message);
  return status;
}

static void print_as_is(const char *text) {
  fputs(text, stdout);
}

gboolean sonde_parse_options(const SondeSyntax *syntax, int *argc, char ***argv) {
  g_autofree char *name = g_strconcat("sonde ", (*argv)[0], NULL);
  g_set_prgname(name);
  g_set_print_handler(print_as_is);
  g_autoptr(GOptionContext) context = g_option_context_new(syntax->arguments);
  g_option_context_set_translation_domain(context, GETTEXT_PACKAGE);
  g_option_context_set_summary(context, syntax->summary);
  g_option_context_set_description(context, syntax->details);
  g_option_context_set_strict_posix(context, syntax->runs_program);
  if (syntax->options)
    g_option_context_add_main_entries(context, syntax->options, GETTEXT_PACKAGE);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(context, argc, argv, &error)) {
    sonde_say(_("%s. See “%s --help”"), error->message, name);
    return FALSE;
  }
  // GLib leaves the separator in where a word after it looks like an option.
  if (*argc > 1 && g_str_equal((*argv)[1], "--")) {
    (*argv)[1] = (*argv)[0];
    ++*argv;
    --*argc;
  }
  return TRUE;
}

gboolean sonde_check_word_count(int argc, char **argv, int least, int most, const char *missing) {
  if (argc - 1 < least)
    sonde_say(_("%s. See “%s --help”"), missing, g_get_prgname());
  else if (argc - 1 > most)
    sonde_say(_("“%s” is one argument too many. See “%s --help”"), argv[most + 1], g_get_prgname());
  return argc - 1 >= least && argc - 1 <= most;
}

int sonde_choose(const char *option, const char *text, const char *const *names) {
  g_autofree char *wanted = g_strstrip(g_strdup(text ? text : names[0]));
  for (int any_case = FALSE; any_case <= TRUE; any_case++)
    for (int i = 0; names[i]; i++)
      if (!(any_case ? g_ascii_strcasecmp : strcmp)(wanted, names[i]))
        return i;
  g_autofree char *choices = g_strjoinv(", ", (char **)names);
  sonde_say(_("%s cannot be “%s”. It is one of: %s"), option, text, choices);
  return -1;
}

SondeDatabase *sonde_open_with_progress(const char *folder, const SondeAnalysisOptions *options) {
  g_autoptr(GError) error = NULL;
  SondeDatabase *database = sonde_open_run(folder, options, sonde_progress_begin(), &error);
  sonde_progress_end();
  if (!database)
    sonde_fail(error, SONDE_EXIT_FAILURE);
  return database;
}

void sonde_say_notes(const SondeDatabase *database) {
  const GPtrArray *notes = sonde_database_get_notes(database);
  for (guint i = 0; i < notes->len; i++)
    sonde_say("%s", (const char *)notes->pdata[i]);
}

int sonde_finish_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout))
    return 0;
  sonde_say(_("Cannot write the output: %s"), g_strerror(errno));
  return SONDE_EXIT_FAILURE;
}

gboolean sonde_parse_percentage(const char *option, char *text, double most, double *share) {
  if (!text)
    return TRUE;
  char *end;
  *share = g_ascii_strtod(g_strstrip(g_strdelimit(text, ",", '.')), &end) / 100;
  if (end > text && !end[strspn(end, " %")] && *share >= 0 && *share <= most)
    return TRUE;
  sonde_say(_("%s needs a percentage, and got “%s”"), option, text);
  return FALSE;
}
