#include "study.h"

#include "command.h"
#include "file-tree.h"
#include "report.h"

enum { TEXT, CSV, JSON, HTML };

void sonde_study_request_clear(SondeStudyRequest *self) {
  g_free(self->output);
  g_free(self->format);
}

// An open database outlasts its files.
static SondeDatabase *build(const SondeStudyRequest *self, char **folders) {
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)sonde_database_unref);
  for (; *folders; folders++) {
    SondeDatabase *run = sonde_open_with_progress(*folders);
    if (!run)
      return NULL;
    sonde_say_notes(run);
    g_ptr_array_add(runs, run);
  }
  SondeStudyPlan plan = self->plan;
  plan.runs = runs;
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
  int format =
      sonde_choose("--format", self->format, (const char *[]){"text", "csv", "json", "html", NULL});
  if (format < 0)
    return NULL;
  if (g_strv_length(folders) > SONDE_MOST_STUDY_RUNS) {
    sonde_say(_("A study can have at most %d runs"), SONDE_MOST_STUDY_RUNS);
    return NULL;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeDatabase) study = build(self, folders);
  g_autoptr(SondeCosts) costs = study ? sonde_costs_new_for_database(study, NULL, &error) : NULL;
  if (error)
    sonde_fail(error, SONDE_EXIT_FAILURE);
  if (!costs)
    return NULL;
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
