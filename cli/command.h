// The subcommands of `sonde`, and what they share.
#pragma once

#include "attribute/analysis.h"

#include <glib/gi18n.h>

// Each gets the arguments from its own name on, and returns the exit status.
int sonde_command_record(int argc, char **argv);
int sonde_command_stat(int argc, char **argv);
int sonde_command_analyze(int argc, char **argv);
int sonde_command_report(int argc, char **argv);
int sonde_command_compare(int argc, char **argv);
int sonde_command_scaling(int argc, char **argv);
int sonde_command_info(int argc, char **argv);
int sonde_command_events(int argc, char **argv);
int sonde_command_view(int argc, char **argv);

// As with env and timeout, a command that runs a program keeps the low statuses for it.
enum { SONDE_EXIT_FAILURE = 1, SONDE_EXIT_USAGE = 2, SONDE_EXIT_NOT_STARTED = 125 };

// Writes a line to stderr.
G_GNUC_PRINTF(1, 2) void sonde_say(const char *format, ...);

// Says the error's message, and returns `status`.
int sonde_fail(const GError *error, int status);

typedef struct {
  const char *arguments, *summary, *details; // Untranslated.
  const GOptionEntry *options;
  gboolean runs_program; // Options end at the first other word.
} SondeSyntax;

// Leaves the other words in `argv`, from argv[1] on. Says what is wrong, and returns FALSE then.
gboolean sonde_parse_options(const SondeSyntax *syntax, int *argc, char ***argv);

// Says so, and returns FALSE, unless the words left number between the two bounds.
gboolean sonde_check_word_count(int argc, char **argv, int least, int most, const char *missing);

// The index of `text` in `names`, in another case if need be, or else says them and returns -1.
int sonde_choose(const char *option, const char *text, const char *const *names);

// Reads "5", "5%" or "2,5 %" as a share, up to `most`. Leaves it alone for NULL. Otherwise says
// what is wrong.
gboolean sonde_parse_percentage(const char *option, char *text, double most, double *share);

// Shows the progress of work that takes more than a moment. Call `end` before other output.
const SondeJob *sonde_progress_begin(void);
void sonde_progress_end(void);

// Opens a run with progress. Says why, if it returns NULL.
SondeDatabase *sonde_open_with_progress(const char *folder, const SondeAnalysisOptions *options);
void sonde_say_notes(const SondeDatabase *database);

// Returns the exit status of a command that has written its result to stdout.
int sonde_finish_output(void);
