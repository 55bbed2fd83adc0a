#include "run-folder.h"

#include "file-error.h"
#include "file-tree.h"
#include "measurement.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define JOB_FILE SONDE_MEASUREMENTS_FOLDER "/job"
#define STARTED_FOLDER SONDE_MEASUREMENTS_FOLDER "/started"
#define FINISHED_FOLDER SONDE_MEASUREMENTS_FOLDER "/finished"

static gboolean refuse(const char *folder, GError **error) {
  if (errno != EEXIST)
    return sonde_set_file_error(error, _("Cannot make the folder “%s”: %s"), folder);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
              _("“%s” exists already, and Sonde never overwrites or adds to it. Choose a new name"),
              folder);
  return FALSE;
}

static gboolean make_inside(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_mkdir(path, 0777) == 0;
}

static gboolean mark_rank(const char *folder, const char *stage, const SondeLaunch *launch) {
  g_autofree char *path = g_strdup_printf("%s/%s/%" G_GINT64_FORMAT, folder, stage, launch->rank);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return fd >= 0 && close(fd) == 0;
}

static gboolean belongs_to(const char *folder, const SondeLaunch *launch) {
  g_autofree char *path = g_build_filename(folder, JOB_FILE, NULL);
  g_autofree char *identity = NULL;
  return g_file_get_contents(path, &identity, NULL, NULL) &&
         g_str_equal(identity, launch->identity);
}

// The folder appears whole or not at all, so no rank ever waits for another.
static gboolean create_for_job(const char *folder, const SondeLaunch *launch) {
  g_autofree char *draft = g_strconcat(folder, ".XXXXXX", NULL);
  if (!g_mkdtemp_full(draft, 0777))
    return FALSE;
  g_autofree char *job = g_build_filename(draft, JOB_FILE, NULL);
  gboolean made =
      make_inside(draft, SONDE_MEASUREMENTS_FOLDER) && make_inside(draft, STARTED_FOLDER) &&
      make_inside(draft, FINISHED_FOLDER) &&
      g_file_set_contents_full(job, launch->identity, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL) &&
      (g_rename(draft, folder) == 0 || errno == ENOTEMPTY || errno == EEXIST);
  int cause = errno;
  sonde_remove_tree(draft);
  errno = cause;
  return made;
}

static gboolean claim(const char *folder, const SondeLaunch *launch) {
  if (launch->rank < 0)
    return g_mkdir(folder, 0777) == 0 && make_inside(folder, SONDE_MEASUREMENTS_FOLDER);
  if (!g_file_test(folder, G_FILE_TEST_EXISTS) && !create_for_job(folder, launch))
    return FALSE;
  if (belongs_to(folder, launch))
    return mark_rank(folder, STARTED_FOLDER, launch);
  errno = EEXIST;
  return FALSE;
}

char *sonde_run_folder_claim(const char *wanted, const char *program, const SondeLaunch *launch,
                             GError **error) {
  if (wanted) {
    g_autofree char *folder = g_strdup(wanted);
    for (gsize length = strlen(folder); length > 1 && folder[length - 1] == '/';)
      folder[--length] = 0;
    return claim(folder, launch) || refuse(folder, error) ? g_steal_pointer(&folder) : NULL;
  }
  g_autofree char *base = g_path_get_basename(launch->has_several_programs ? "job" : program);
  g_autofree char *stem = launch->label ? g_strdup_printf("%s-%s", base, launch->label)
                                        : g_strdup_printf("%s-%d", base, getpid());
  // Every rank passes over the same taken names, and so arrives at the same free one.
  for (guint attempt = 1;; attempt++) {
    g_autofree char *folder = attempt == 1 ? g_strconcat(stem, ".sonde", NULL)
                                           : g_strdup_printf("%s-%u.sonde", stem, attempt);
    if (claim(folder, launch))
      return g_steal_pointer(&folder);
    if (errno != EEXIST) {
      refuse(folder, error);
      return NULL;
    }
  }
}

gboolean sonde_run_folder_finish(const char *folder, const SondeLaunch *launch, gint64 n_ranks) {
  if (launch->rank < 0)
    return TRUE;
  mark_rank(folder, FINISHED_FOLDER, launch);
  g_autofree char *path = g_build_filename(folder, FINISHED_FOLDER, NULL);
  g_autoptr(GDir) marks = g_dir_open(path, 0, NULL);
  gint64 count = 0;
  while (marks && g_dir_read_name(marks))
    count++;
  return count == n_ranks;
}

void sonde_run_folder_abandon(const char *folder) {
  g_autofree char *measurements = g_build_filename(folder, SONDE_MEASUREMENTS_FOLDER, NULL);
  if (g_rmdir(measurements) == 0)
    g_rmdir(folder);
}
