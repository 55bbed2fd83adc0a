#include "command.h"
#include "insight/study/comparison.h"
#include "study.h"

// As with diff, 1 is an answer.
enum { REGRESSION = 1, TROUBLE = 2 };

// GLib calls back in the order of the words, and has no room for data of ours.
static GPtrArray *folders;
static guint n_base = G_MAXUINT;

static gboolean add_folder(const char *option, const char *folder, gpointer, GError **) {
  if (*option)
    n_base = MIN(n_base, folders->len);
  g_ptr_array_add(folders, g_strdup(folder));
  return TRUE;
}

int sonde_command_compare(int argc, char **argv) {
  g_auto(SondeStudyRequest) request = {{SONDE_COMPARISON}};
  g_autofree char *metric = NULL, *limit = NULL;
  const GOptionEntry options[] = {
      {"to", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_folder,
       N_("The runs from here on are the new ones"), N_("NEW")},
      {G_OPTION_REMAINING, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_folder},
      SONDE_STUDY_OPTIONS(request),
      {"metric", 'm', 0, G_OPTION_ARG_FILENAME, &metric,
       N_("Compare this metric, and not the main one"), N_("NAME")},
      {"fail-over", 0, 0, G_OPTION_ARG_FILENAME, &limit,
       N_("Exit with 1 if the new runs are worse by more than this"), N_("PERCENT")},
      {0}};
  const SondeSyntax syntax = {
      N_("BASE… --to NEW…"), N_("Tells what has changed between runs, and what is only noise."),
      N_("Functions and loops match across rebuilds. Several runs a side give a surer answer.\n"
         "--fail-over looks at the metric’s total, and without --metric at elapsed time too.\n"
         "The exit status is 1 for such a regression, 2 for an error, and otherwise 0.\n\n"
         "Examples:\n"
         "  sonde compare before.sonde --to after.sonde -o change && sonde view change\n"
         "  sonde compare main-*.sonde --to branch-*.sonde --fail-over 5%"),
      options};
  g_autoptr(GPtrArray) named = folders = g_ptr_array_new_with_free_func(g_free);
  double share = 0;
  if (!sonde_parse_options(&syntax, &argc, &argv) || !sonde_study_request_check(&request) ||
      !sonde_parse_percentage("--fail-over", limit, G_MAXDOUBLE, &share))
    return TROUBLE;
  if (!n_base || n_base == G_MAXUINT) {
    sonde_say(_("Name the runs as BASE… --to NEW…. See “sonde compare --help”"));
    return TROUBLE;
  }
  g_ptr_array_add(named, NULL);
  request.plan.n_base = n_base;
  request.plan.metric = metric;
  g_autoptr(SondeOverview) overview =
      sonde_print_study(&request, (char **)named->pdata, SONDE_OVERVIEW_CHANGES);
  if (!overview)
    return TROUBLE;
  int row = limit ? sonde_find_regression(overview, share, !metric) : -1;
  if (row < 0)
    return 0;
  const SondeListing *totals = overview->parts[SONDE_OVERVIEW_TOTALS];
  g_autofree char *name = sonde_listing_format(totals, row, SONDE_CHANGE_NAME),
                  *change = sonde_listing_format(totals, row, SONDE_CHANGE_AMOUNT);
  sonde_say(_("%s has grown by more than %g%% (%s)"), name, 100 * share, change);
  return REGRESSION;
}
