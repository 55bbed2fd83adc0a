#include "conclusion.h"

#include "run-folder.h"

#include <errno.h>
#include <glib/gstdio.h>

static char *dup_entry(const SondeJobEnd *job, const char *stage, gint64 rank) {
  return g_strdup_printf("%s/%s/%" G_GINT64_FORMAT, job->folder, stage, rank);
}

// -1 at the end of the job.
static gint64 find_next(const SondeJobEnd *job, gint64 rank) {
  gint64 size = job->launch->size < 0 ? G_MAXINT32 : job->launch->size;
  do
    rank++;
  while (rank < size && !sonde_rank_is_chosen(rank, job->fraction));
  g_autofree char *mark = dup_entry(job, SONDE_STARTED_FOLDER, rank);
  return rank < size && (job->launch->size >= 0 || g_file_test(mark, G_FILE_TEST_EXISTS)) ? rank
                                                                                          : -1;
}

static gboolean comes_second(const SondeJobEnd *job, gint64 rank) {
  g_autofree char *path = dup_entry(job, SONDE_FINISHED_FOLDER, rank);
  return g_mkdir(path, 0777) != 0 && errno == EEXIST;
}

static void leave_names(const SondeJobEnd *job, const GPtrArray *files) {
  g_autofree char *path = dup_entry(job, SONDE_STARTED_FOLDER, job->launch->rank);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < files->len; i++)
    g_string_append_printf(text, "%s\n", (const char *)files->pdata[i]);
  g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

gboolean sonde_job_end_arrive(const SondeJobEnd *job, const GPtrArray *files) {
  gint64 rank = job->launch->rank, n_ranks = 0;
  if (rank >= 0 && files)
    leave_names(job, files);
  if (job->launch->has_outer_sonde || (rank > 0 && !comes_second(job, rank)))
    return FALSE;
  for (gint64 earlier = 0; earlier <= rank; earlier++)
    n_ranks += sonde_rank_is_chosen(earlier, job->fraction);
  for (; rank >= 0 && n_ranks < job->most_ranks && (rank = find_next(job, rank)) >= 0; n_ranks++)
    if (!comes_second(job, rank))
      return FALSE;
  return TRUE;
}

static void take_names(const SondeJobEnd *job, gint64 rank, SondeJobFiles *left) {
  g_autofree char *mark = dup_entry(job, SONDE_STARTED_FOLDER, rank), *text = NULL;
  if (!g_file_get_contents(mark, &text, NULL, NULL))
    return;
  g_auto(GStrv) names = g_strsplit(text, "\n", -1);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(job->folder, SONDE_MEASUREMENTS_FOLDER, *name, NULL);
    GStatBuf status;
    if (**name && !strchr(*name, '/') && g_stat(path, &status) == 0) {
      g_ptr_array_add(left->files, g_strdup(*name));
      left->bytes += status.st_size;
    }
  }
}

SondeJobFiles sonde_job_end_list_files(const SondeJobEnd *job) {
  SondeJobFiles left = {g_ptr_array_new_with_free_func(g_free)};
  for (gint64 rank = -1; left.n_ranks <= job->most_ranks && (rank = find_next(job, rank)) >= 0;
       left.n_ranks++)
    take_names(job, rank, &left);
  return left;
}
