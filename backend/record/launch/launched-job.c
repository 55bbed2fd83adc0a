#include "launched-job.h"

#include "installation.h"
#include "launcher-command.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <unistd.h>

// A launcher may start the ranks in another working folder.
static GStrv dup_prefix(const char *folder, const SondeLaunch *launch, char **options) {
  g_autofree char *sonde = sonde_installation_dup_path(SONDE_PART_COMMAND);
  g_autofree char *here = g_get_current_dir();
  g_autofree char *path = g_build_filename(g_path_is_absolute(folder) ? "" : here, folder, NULL);
  const char *const words[] = {sonde,           "record", "-o", path, ("--" SONDE_JOB_OPTION),
                               launch->identity};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
    g_strv_builder_add(builder, words[i]);
  for (; *options; options++)
    g_strv_builder_add(builder, *options);
  g_strv_builder_add(builder, "--");
  return g_strv_builder_end(builder);
}

gboolean sonde_record_launched_job(const SondeRecordRequest *request, const GArray *programs,
                                   char **options, SondeRecordResult *result, GError **error) {
  g_autoptr(SondeProgram) launcher = sonde_program_new(request->arguments, error);
  SondeFolderRequest folder = {.wanted = request->folder,
                               .program = request->arguments[g_array_index(programs, guint, 0)],
                               .launch = request->launch,
                               .is_for_ranks = TRUE};
  if (!launcher || !sonde_record_claim_folder(request, &folder, result, error))
    return FALSE;
  g_auto(GStrv) prefix = dup_prefix(result->folder, request->launch, options);
  g_auto(GStrv) words = sonde_launcher_insert(request->arguments, programs, prefix);
  sonde_program_set_arguments(launcher, words);
  if (!sonde_program_start(launcher, environ, error)) {
    sonde_run_folder_abandon(result->folder);
    return FALSE;
  }
  sonde_program_await_end(launcher, &result->end);
  // Under a launcher that gives no ranks, only a listing tells.
  g_autofree char *measurements = g_build_filename(result->folder, SONDE_MEASUREMENTS_FOLDER, NULL);
  g_autoptr(GDir) listing = g_dir_open(measurements, 0, NULL);
  for (const char *name; !result->has_measured && listing && (name = g_dir_read_name(listing));)
    result->has_measured = g_str_has_suffix(name, SONDE_MEASUREMENT_SUFFIX);
  sonde_record_finish(request, result);
  if (!result->concludes)
    g_set_error(
        &result->trouble, G_IO_ERROR, G_IO_ERROR_FAILED,
        _("Nothing was measured: “%s” has started no rank that could reach both “%s” and “%s”"),
        request->arguments[0], prefix[0], prefix[3]);
  return TRUE;
}
