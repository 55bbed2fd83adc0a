#include "work.h"

typedef struct {
  SondeWork *work;
  const SondeWorkType *type;
  gpointer data;
} Piece;

static void run_in_thread(GTask *task, gpointer, gpointer data, GCancellable *cancellable) {
  const Piece *piece = data;
  piece->type->run(piece->data, &(SondeJob){cancellable});
  g_task_return_boolean(task, TRUE);
}

static void start_next(SondeWork *self, gpointer owner);

// The task does not hold the owner: its thread could drop the last reference, outside the main
// loop.
static void on_finished(GObject *, GAsyncResult *result, gpointer owner) {
  Piece *piece = g_task_get_task_data(G_TASK(result));
  g_autoptr(GCancellable) cancellable = g_steal_pointer(&piece->work->running);
  if (piece->work->next_type)
    start_next(piece->work, owner);
  if (!g_cancellable_is_cancelled(cancellable))
    piece->type->done(owner, piece->data);
  piece->type->free(piece->data);
  g_object_unref(owner);
}

static void start_next(SondeWork *self, gpointer owner) {
  Piece piece = {self, g_steal_pointer(&self->next_type), g_steal_pointer(&self->next_data)};
  self->running = g_cancellable_new();
  g_autoptr(GTask) task = g_task_new(NULL, self->running, on_finished, g_object_ref(owner));
  g_task_set_task_data(task, g_memdup2(&piece, sizeof piece), g_free);
  g_task_run_in_thread(task, run_in_thread);
}

static void drop_next(SondeWork *self) {
  if (self->next_type)
    self->next_type->free(self->next_data);
  self->next_type = NULL;
}

void sonde_work_start(SondeWork *self, gpointer owner, const SondeWorkType *type, gpointer data) {
  drop_next(self);
  self->next_type = type;
  self->next_data = data;
  if (!self->running)
    start_next(self, owner);
  else if (!type->is_never_stale)
    g_cancellable_cancel(self->running);
}

void sonde_work_cancel(SondeWork *self) {
  drop_next(self);
  g_cancellable_cancel(self->running);
}
