#include "opening.h"

#include "attribute/analysis.h"
#include "installation.h"

typedef struct {
  char *folder;
  SondeOpeningProgress *progress;
  _Atomic(const char *) stage;
  _Atomic double fraction;
} Opening;

static void free_opening(gpointer opening) {
  g_free(((Opening *)opening)->folder);
  g_free(opening);
}

static void note_progress(const char *stage, double fraction, gpointer data) {
  Opening *opening = data;
  opening->stage = stage;
  opening->fraction = fraction;
}

static gboolean show_progress(gpointer task) {
  Opening *opening = g_task_get_task_data(task);
  if (g_task_get_completed(task) || g_cancellable_is_cancelled(g_task_get_cancellable(task)))
    return G_SOURCE_REMOVE;
  opening->progress(g_task_get_source_object(task), opening->stage, opening->fraction);
  return G_SOURCE_CONTINUE;
}

static void open_in_thread(GTask *task, gpointer, gpointer data, GCancellable *cancellable) {
  Opening *opening = data;
  g_autofree char *example = sonde_installation_dup_path(SONDE_PART_EXAMPLE_SOURCE);
  g_autofree char *move = g_strconcat("data/example/galaxy.c=", example, "/galaxy.c", NULL);
  SondeAnalysisOptions options = {.moves = (const char *[]){move, NULL}};
  SondeJob job = {cancellable, note_progress, opening};
  GError *error = NULL;
  g_autoptr(SondeDatabase) database = sonde_open_run(opening->folder, &options, &job, &error);
  SondeRun *run = database ? sonde_run_new(database, &job, &error) : NULL;
  if (run)
    g_task_return_pointer(task, run, g_object_unref);
  else
    g_task_return_error(task, error);
}

void sonde_opening_start(gpointer source, const char *folder, GCancellable *cancellable,
                         SondeOpeningProgress *progress, GAsyncReadyCallback callback) {
  enum { PROGRESS_PERIOD_MS = 150 };
  Opening *opening = g_new0(Opening, 1);
  opening->folder = g_strdup(folder);
  opening->progress = progress;
  opening->stage = "";
  GTask *task = g_task_new(source, cancellable, callback, NULL);
  g_task_set_task_data(task, opening, free_opening);
  g_task_run_in_thread(task, open_in_thread);
  g_timeout_add_full(G_PRIORITY_DEFAULT, PROGRESS_PERIOD_MS, show_progress, task, g_object_unref);
}

SondeRun *sonde_opening_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_pointer(G_TASK(result), error);
}
