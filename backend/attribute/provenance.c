// Neither owners nor the places of binaries tell: what is unpacked belongs to whoever unpacks it.
// But only the file system can set when a file was made and last changed, and for a measurement
// that still lies where it was recorded, those are the times that it gives itself.
#include "provenance.h"

#include <fcntl.h>
#include <sys/stat.h>

static gboolean read_status(const char *path, struct statx *status) {
  return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, status) == 0;
}

static gboolean read_original_status(const GPtrArray *origins, const SondeMeasurementFile *file,
                                     struct statx *status) {
  if (file->run >= origins->len)
    return FALSE;
  g_autofree char *name = g_path_get_basename(file->path);
  g_autofree char *path = g_build_filename(origins->pdata[file->run], name, NULL);
  return read_status(path, status);
}

// Archivers put back the time of the last write, and that is itself a change.
static gboolean is_untouched(const struct statx *status) {
  return S_ISREG(status->stx_mode) && status->stx_ctime.tv_sec == status->stx_mtime.tv_sec &&
         status->stx_ctime.tv_nsec == status->stx_mtime.tv_nsec;
}

static gboolean agrees(const SondeRunProcess *process, guint64 time_ns,
                       struct statx_timestamp stamp) {
  enum { SLACK_SECONDS = 10 };
  gint64 shift_ns = sonde_run_process_get_number(process, "epoch_ns") +
                    sonde_run_process_get_number(process, "skew_ns");
  double seconds = ((double)time_ns + (double)shift_ns) / 1e9 - (double)stamp.tv_sec;
  return ABS(seconds) <= SLACK_SECONDS;
}

// Either end will do. Some file systems keep no time of birth, and the measurement's clock stands
// still while the machine sleeps.
static gboolean is_timely(const SondeRunProcess *process, const struct statx *status) {
  return agrees(process, process->last_ns, status->stx_ctime) ||
         (status->stx_mask & STATX_BTIME && agrees(process, process->first_ns, status->stx_btime));
}

// Every file must pass, or a sender could have as many guesses at the time as there are files.
gboolean sonde_is_users_recording(const SondeSurvey *survey, const char *const *folders,
                                  const char *draft) {
  g_autoptr(GPtrArray) origins = sonde_list_measurement_folders(folders);
  for (guint i = 0; i < origins->len; i++)
    if (g_file_test(origins->pdata[i], G_FILE_TEST_IS_SYMLINK))
      return FALSE;
  g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < survey->processes->len; i++) {
    SondeRunProcess *process = survey->processes->pdata[i];
    g_hash_table_insert(processes, (gpointer)process->file, process);
  }
  struct statx own, status;
  if (!read_status(draft, &own))
    return FALSE;
  for (guint i = 0; i < survey->files->len; i++) {
    const SondeMeasurementFile *file = &g_array_index(survey->files, SondeMeasurementFile, i);
    const SondeRunProcess *process = g_hash_table_lookup(processes, file);
    if (!read_original_status(origins, file, &status) || !is_untouched(&status) ||
        (status.stx_uid != own.stx_uid && status.stx_uid != 0) ||
        (process && !is_timely(process, &status)))
      return FALSE;
  }
  return TRUE;
}
