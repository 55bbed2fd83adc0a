#include "opening.h"

#include "attribute/analysis.h"
#include "file-tree.h"
#include "installation.h"
#include "user-folder.h"

#include <glib/gi18n.h>

// The task owns it.
struct SondeOpening {
  GTask *task;
  char *folder;
  SondeStudyPlan plan; // It owns its runs.
  SondeOpeningFollower follower;
  guint progress_source;
  _Atomic(const char *) stage;
  _Atomic double fraction;
};

static void free_task_data(gpointer opening) {
  g_free(((SondeOpening *)opening)->folder);
  g_strfreev((char **)((SondeOpening *)opening)->plan.runs);
  g_free(opening);
}

static void note_progress(const char *stage, double fraction, gpointer data) {
  SondeOpening *self = data;
  self->stage = stage;
  self->fraction = fraction;
}

static gboolean show_progress(gpointer data) {
  SondeOpening *self = data;
  self->follower.progress(self->follower.owner, self->stage, self->fraction);
  return G_SOURCE_CONTINUE;
}

static SondeDatabase *open_run(const char *path, const SondeJob *job, GError **error) {
  g_autofree char *example = sonde_installation_dup_path(SONDE_PART_EXAMPLE_SOURCE);
  g_autofree char *move = g_strconcat("data/example/galaxy.c=", example, "/galaxy.c", NULL);
  return sonde_open_run(path, &(SondeAnalysisOptions){.moves = (const char *[]){move, NULL}}, job,
                        error);
}

static void open_in_thread(GTask *task, gpointer, gpointer data, GCancellable *cancellable) {
  SondeOpening *self = data;
  SondeJob job = {cancellable, note_progress, self};
  GError *error = NULL;
  if (self->plan.kind)
    sonde_remove_tree(self->folder);
  g_autoptr(SondeDatabase) database =
      self->plan.kind ? sonde_study_build(&self->plan, self->folder, &job, &error)
                      : open_run(self->folder, &job, &error);
  SondeRun *run = database ? sonde_run_new(database, &job, &error) : NULL;
  if (run)
    g_task_return_pointer(task, run, g_object_unref);
  else
    g_task_return_error(task, error);
}

static void on_opened(GObject *, GAsyncResult *result, gpointer data) {
  SondeOpening *self = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(SondeRun) run = g_task_propagate_pointer(G_TASK(result), &error);
  if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    self->follower.done(self->follower.owner, run, error);
}

static SondeOpening *start(SondeOpening opening) {
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  SondeOpening *self = g_memdup2(&opening, sizeof opening);
  self->stage = "";
  self->task = g_task_new(NULL, cancellable, on_opened, self);
  g_task_set_task_data(self->task, self, free_task_data);
  g_task_run_in_thread(self->task, open_in_thread);
  return self;
}

SondeOpening *sonde_opening_start(const char *path) {
  g_autofree char *found = sonde_find_run_folder(path);
  return start((SondeOpening){.folder = g_canonicalize_filename(found, NULL)});
}

SondeOpening *sonde_opening_start_study(SondeStudyKind kind, const GPtrArray *paths, guint n_base) {
  char **runs = g_new0(char *, paths->len + 1);
  for (guint i = 0; i < paths->len; i++)
    runs[i] = g_strdup(paths->pdata[i]);
  g_autofree char *all = g_strjoinv("\n", runs), *cache = sonde_make_cache_folder(all),
                  *last = g_path_get_basename(paths->pdata[paths->len - 1]);
  g_autofree char *name =
      g_strdup_printf(kind == SONDE_COMPARISON ? _("Changes in %s") : _("Scaling up to %s"), last);
  return start((SondeOpening){.folder = g_build_filename(cache, name, NULL),
                              .plan = {kind, (const char *const *)runs, open_run, n_base}});
}

void sonde_opening_free(SondeOpening *self) {
  g_clear_handle_id(&self->progress_source, g_source_remove);
  g_cancellable_cancel(g_task_get_cancellable(self->task));
  g_object_unref(self->task);
}

const char *sonde_opening_get_folder(const SondeOpening *self) {
  return self->folder;
}

void sonde_opening_follow(SondeOpening *self, SondeOpeningFollower follower) {
  enum { PROGRESS_PERIOD_MS = 150 };
  self->follower = follower;
  self->progress_source = g_timeout_add(PROGRESS_PERIOD_MS, show_progress, self);
}
