#include "study.h"

#include "command.h"
#include "file-tree.h"
#include "plain-locale.h"
#include "report.h"

enum { TEXT, CSV, JSON, HTML };

void sonde_study_request_clear(SondeStudyRequest *self) {
  g_free(self->output);
  g_free(self->format_name);
}

gboolean sonde_study_request_check(SondeStudyRequest *self) {
  self->format = sonde_choose("--format", self->format_name,
                              (const char *[]){"text", "csv", "json", "html", NULL});
  return self->format >= 0;
}

static SondeDatabase *open_run(const char *folder, const SondeJob *job, GError **error) {
  SondeDatabase *run = sonde_open_run(folder, NULL, job, error);
  sonde_progress_end();
  if (run)
    sonde_say_notes(run);
  return run;
}

// An open database outlasts its files.
static SondeDatabase *build(const SondeStudyRequest *self, char **folders) {
  SondeStudyPlan plan = self->plan;
  plan.runs = (const char *const *)folders;
  plan.open = open_run;
  g_autoptr(GError) error = NULL;
  g_autofree char *scratch = self->output ? NULL : g_dir_make_tmp("sonde-XXXXXX", &error),
                  *folder =
                      scratch ? g_build_filename(scratch, "study", NULL) : g_strdup(self->output);
  SondeDatabase *study =
      folder ? sonde_study_build(&plan, folder, sonde_progress_begin(), &error) : NULL;
  sonde_progress_end();
  if (scratch)
    sonde_remove_tree(scratch);
  if (!study)
    sonde_fail(error, SONDE_EXIT_FAILURE);
  return study;
}

SondeOverview *sonde_print_study(const SondeStudyRequest *self, char **folders,
                                 SondeOverviewPart exported) {
  int format = self->format;
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeDatabase) study = build(self, folders);
  g_autoptr(SondeCosts) costs = study ? sonde_costs_new_for_database(study, NULL, &error) : NULL;
  if (error)
    sonde_fail(error, SONDE_EXIT_FAILURE);
  if (!costs)
    return NULL;
  G_GNUC_UNUSED g_auto(SondePlainLocale) usual = format == TEXT ? 0 : sonde_plain_locale_enter();
  g_autoptr(SondeSheet) sheet = sonde_sheet_new(costs, NULL, SONDE_ACROSS_RANKS);
  g_autoptr(SondeOverview) overview = sonde_overview_new(sheet, NULL);
  if (format == TEXT)
    sonde_print_overview(overview);
  else if (format == HTML)
    sonde_overview_write_html(overview, costs, stdout);
  else
    sonde_listing_export(overview->parts[exported],
                         format == JSON ? SONDE_RECORDS_JSON : SONDE_RECORDS_CSV, stdout);
  return sonde_finish_output() ? NULL : g_steal_pointer(&overview);
}
