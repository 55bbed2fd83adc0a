#include "run-folder.h"

#include "file-error.h"
#include "file-tree.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

// Its lines are the job's identity and, under a scheduler, that one's id and count of restarts.
#define JOB_FILE SONDE_MEASUREMENTS_FOLDER "/job"
#define SUFFIX ".sonde"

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

static gboolean describe_job(const char *folder, const SondeLaunch *launch) {
  g_autofree char *path = g_build_filename(folder, JOB_FILE, NULL);
  g_autofree char *text =
      g_strdup_printf("%s\n%s\n%" G_GINT64_FORMAT, launch->identity,
                      launch->scheduler_job ? launch->scheduler_job : "", launch->n_restarts);
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

// NULL, with errno, where there is no such file. A folder without one is another run's.
static GStrv read_job(const char *folder) {
  g_autofree char *path = g_build_filename(folder, JOB_FILE, NULL);
  char text[1024] = "";
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) {
    errno = errno == ENOENT || errno == ENOTDIR || errno == EACCES ? EEXIST : errno;
    return NULL;
  }
  gssize bytes = read(fd, text, sizeof text - 1);
  int cause = errno;
  close(fd);
  errno = cause;
  return bytes < 0 ? NULL : g_strsplit(text, "\n", 3);
}

static gboolean belongs_to(const char *folder, const SondeLaunch *launch) {
  g_auto(GStrv) job = read_job(folder);
  errno = job ? EEXIST : errno;
  return job && !g_strcmp0(job[0], launch->identity);
}

static gboolean fill(const char *folder, const SondeFolderRequest *request) {
  gboolean has_ranks = request->launch->rank >= 0 || request->is_for_ranks;
  return make_inside(folder, SONDE_MEASUREMENTS_FOLDER) &&
         (!has_ranks || (make_inside(folder, SONDE_STARTED_FOLDER) &&
                         make_inside(folder, SONDE_FINISHED_FOLDER))) &&
         (!(has_ranks || request->launch->scheduler_job) || describe_job(folder, request->launch));
}

// The folder appears whole or not at all, so no rank ever waits for another.
static gboolean create_for_job(const char *folder, const SondeFolderRequest *request) {
  g_autofree char *draft = g_strconcat(folder, ".XXXXXX", NULL);
  if (!g_mkdtemp_full(draft, SONDE_RUN_MODE))
    return FALSE;
  gboolean made = fill(draft, request) &&
                  (g_rename(draft, folder) == 0 || errno == ENOTEMPTY || errno == EEXIST);
  int cause = errno;
  sonde_remove_tree(draft);
  errno = cause;
  return made;
}

static gboolean mark_started(const char *folder, gint64 rank) {
  g_autofree char *path =
      g_strdup_printf("%s/" SONDE_STARTED_FOLDER "/%" G_GINT64_FORMAT, folder, rank);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return fd >= 0 && close(fd) == 0;
}

static gboolean claim(const char *folder, const SondeFolderRequest *request) {
  const SondeLaunch *launch = request->launch;
  if (launch->has_outer_sonde) {
    if (!belongs_to(folder, launch)) {
      errno = errno == EEXIST ? ENOENT : errno;
      return FALSE;
    }
    return launch->rank < 0 || mark_started(folder, launch->rank) || errno == EEXIST;
  }
  if (launch->rank < 0)
    return g_mkdir(folder, SONDE_RUN_MODE) == 0 && fill(folder, request);
  return (g_file_test(folder, G_FILE_TEST_EXISTS) || create_for_job(folder, request)) &&
         belongs_to(folder, launch) && mark_started(folder, launch->rank);
}

// Every rank may try. Once one has succeeded, the new name is taken.
static char *rename_earlier_attempt(const char *folder, const SondeLaunch *launch) {
  g_auto(GStrv) job = launch->n_restarts ? read_job(folder) : NULL;
  if (!job || g_strv_length(job) < 3 || g_strcmp0(job[1], launch->scheduler_job) != 0)
    return NULL;
  gint64 n_restarts = g_ascii_strtoll(job[2], NULL, 10);
  const char *suffix = g_str_has_suffix(folder, SUFFIX) ? SUFFIX : "";
  g_autofree char *name = g_strdup_printf("%.*s-%s-attempt-%" G_GINT64_FORMAT "%s",
                                          (int)(strlen(folder) - strlen(suffix)), folder, job[1],
                                          n_restarts + 1, suffix);
  return n_restarts < launch->n_restarts && g_rename(folder, name) == 0 ? g_steal_pointer(&name)
                                                                        : NULL;
}

static char *dup_link_name(const SondeLaunch *launch) {
  return g_strdup_printf(".sonde-job-%.16s", launch->identity);
}

// The ranks of one job may run different programs, and those that ssh has started lack the
// scheduler's variables. So the first leaves its choice in a link for the others.
static char *dup_stem(const SondeFolderRequest *request, gboolean may_choose) {
  const SondeLaunch *launch = request->launch;
  g_autofree char *base =
      g_path_get_basename(launch->has_several_programs ? "job" : request->program);
  g_autofree char *own = g_strdup_printf("%s-%s", base, launch->label);
  if (!sonde_launch_has_peers(launch) || !launch->is_unique)
    return g_steal_pointer(&own);
  g_autofree char *link = dup_link_name(launch);
  g_autofree char *chosen =
      may_choose && symlink(own, link) == 0 ? NULL : g_file_read_link(link, NULL);
  return chosen ? g_path_get_basename(chosen) : g_steal_pointer(&own);
}

static char *dup_default_name(const char *stem, guint number) {
  return number == 1 ? g_strconcat(stem, SUFFIX, NULL)
                     : g_strdup_printf("%s-%u" SUFFIX, stem, number);
}

char *sonde_run_folder_claim(const SondeFolderRequest *request, char **earlier, GError **error) {
  if (request->wanted) {
    g_autofree char *folder = g_strdup(request->wanted);
    for (gsize length = strlen(folder); length > 1 && folder[length - 1] == '/';)
      folder[--length] = 0;
    if (earlier)
      *earlier = rename_earlier_attempt(folder, request->launch);
    return claim(folder, request) || refuse(folder, error) ? g_steal_pointer(&folder) : NULL;
  }
  g_autofree char *stem = dup_stem(request, TRUE);
  // Every rank passes over the same taken names, and so arrives at the same free one.
  for (guint number = 1;; number++) {
    g_autofree char *folder = dup_default_name(stem, number);
    if (claim(folder, request))
      return g_steal_pointer(&folder);
    if (errno != EEXIST) {
      refuse(folder, error);
      return NULL;
    }
  }
}

// This host's own entries are never late in a listing.
static gboolean has_started_rank(const char *folder, const SondeLaunch *launch) {
  g_autofree char *path = g_build_filename(folder, SONDE_STARTED_FOLDER, NULL);
  g_autoptr(GDir) marks = belongs_to(folder, launch) ? g_dir_open(path, 0, NULL) : NULL;
  return marks && g_dir_read_name(marks);
}

static gboolean is_joined(const SondeFolderRequest *request) {
  if (request->wanted)
    return has_started_rank(request->wanted, request->launch);
  g_autofree char *stem = dup_stem(request, FALSE);
  for (guint number = 1;; number++) {
    g_autofree char *folder = dup_default_name(stem, number);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
      return FALSE;
    if (has_started_rank(folder, request->launch))
      return TRUE;
  }
}

gboolean sonde_run_folder_await(const SondeFolderRequest *request) {
  enum { N_LOOKS = 20, REST_US = 100000 };
  for (guint i = 0; i < N_LOOKS && !is_joined(request); i++)
    g_usleep(REST_US);
  return is_joined(request);
}

void sonde_run_folder_tidy(const SondeLaunch *launch) {
  g_autofree char *link = dup_link_name(launch);
  g_unlink(link);
}

void sonde_run_folder_abandon(const char *folder) {
  static const char *const parts[] = {SONDE_STARTED_FOLDER, SONDE_FINISHED_FOLDER, JOB_FILE,
                                      SONDE_MEASUREMENTS_FOLDER, ""};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *path = g_build_filename(folder, parts[i], NULL);
    if (g_remove(path) != 0 && errno != ENOENT)
      return;
  }
}
