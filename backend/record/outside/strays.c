#include "strays.h"

#include "../supervisor/proc-files.h"

struct SondeStrays {
  SondeMeasuredImage *image;
  SondeOutsideCounts *counts;
  GHashTable *measured; // By tid.
  GHashTable *threads;  // SondeOutsideThread, by tid.
  GHashTable *seen;     // The ids of the threads and children at the last search.
  GHashTable *ignored;  // Of threads that the preload has left, and of Sonde's own.
  guint64 first_sp;     // With which the process was last seen to have a channel.
  guint n_other_programs;
};

SondeStrays *sonde_strays_new(SondeMeasuredImage *image, GHashTable *threads,
                              SondeOutsideCounts *counts) {
  SondeStrays *self = g_new(SondeStrays, 1);
  *self = (SondeStrays){.image = image,
                        .counts = counts,
                        .measured = threads,
                        .threads = g_hash_table_new(NULL, NULL),
                        .seen = g_hash_table_new(NULL, NULL),
                        .ignored = g_hash_table_new(NULL, NULL)};
  return self;
}

static gboolean end_thread(gpointer tid, gpointer thread, gpointer data) {
  const SondeStrays *self = data;
  sonde_outside_thread_free(thread);
  sonde_measured_thread_end(g_hash_table_lookup(self->measured, tid),
                            &(SondeThreadMessage){.time_ns = sonde_clock_ns(CLOCK_MONOTONIC)});
  g_hash_table_remove(self->measured, tid);
  return TRUE;
}

void sonde_strays_free(SondeStrays *self) {
  g_hash_table_foreach_remove(self->threads, end_thread, self);
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->seen);
  g_hash_table_unref(self->ignored);
  g_free(self);
}

void sonde_strays_note_thread(SondeStrays *self, pid_t tid, gboolean has_ended) {
  gpointer key = GINT_TO_POINTER(tid), thread;
  if (g_hash_table_steal_extended(self->threads, key, NULL, &thread))
    end_thread(key, thread, self);
  if (has_ended)
    g_hash_table_add(self->ignored, key);
}

static void add_thread(SondeStrays *self, pid_t tid) {
  g_autofree char *name = sonde_proc_dup_text(tid, "comm", NULL);
  if (!g_strcmp0(name, SONDE_OWN_THREAD_NAME "\n")) {
    g_hash_table_add(self->ignored, GINT_TO_POINTER(tid));
    return;
  }
  SondeOutsideThread *thread = sonde_outside_thread_new(self->image, self->measured, tid,
                                                        SONDE_THREAD_IS_STRAY, self->counts);
  if (thread)
    g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), thread);
}

static gboolean is_missing(gpointer id, gpointer, gpointer ids) {
  return !g_hash_table_contains(ids, id);
}

// 0 where that cannot be read.
static guint64 read_first_sp(pid_t pid) {
  SondeTaskStat stat;
  return sonde_proc_read_stat(pid, pid, &stat) && stat.has_program ? stat.first_sp : 0;
}

// The map is slow to read, so that waits until the stack has moved.
static gboolean runs_other_program(SondeStrays *self) {
  guint64 first_sp = read_first_sp(self->image->pid);
  if (!first_sp || first_sp == self->first_sp)
    return FALSE;
  if (!sonde_proc_maps_file(self->image->pid, "/memfd:" SONDE_CHANNEL_NAME))
    return TRUE;
  self->first_sp = first_sp;
  return FALSE;
}

static void search_threads(SondeStrays *self, GArray *children) {
  pid_t pid = self->image->pid;
  g_autoptr(GArray) tids = sonde_proc_list(pid), found = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_autoptr(GHashTable) before = g_steal_pointer(&self->seen);
  self->seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < tids->len; i++) {
    gpointer tid = GINT_TO_POINTER(g_array_index(tids, pid_t, i));
    g_hash_table_add(self->seen, tid);
    if (g_hash_table_contains(before, tid) && !g_hash_table_contains(self->measured, tid) &&
        !g_hash_table_contains(self->ignored, tid))
      add_thread(self, GPOINTER_TO_INT(tid));
    sonde_proc_list_children(pid, GPOINTER_TO_INT(tid), found);
  }
  for (guint i = 0; i < found->len; i++) {
    pid_t child = g_array_index(found, pid_t, i);
    g_hash_table_add(self->seen, GINT_TO_POINTER(child));
    if (g_hash_table_contains(before, GINT_TO_POINTER(child)))
      g_array_append_val(children, child);
  }
  g_hash_table_foreach_remove(self->ignored, is_missing, self->seen);
}

gboolean sonde_strays_search(SondeStrays *self, GArray *children) {
  if (children)
    search_threads(self, children);
  self->n_other_programs = runs_other_program(self) ? self->n_other_programs + 1 : 0;
  return self->n_other_programs < 2;
}

gboolean sonde_strays_poll(SondeStrays *self, SondeOutsidePoll *poll) {
  gboolean has_run = FALSE;
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer tid, thread; g_hash_table_iter_next(&threads, &tid, &thread);) {
    SondeThreadNews news = sonde_outside_thread_poll(thread, poll->interval_ns);
    has_run |= news == SONDE_THREAD_HAS_RUN;
    poll->needs_stops |= sonde_outside_thread_needs_stops(thread);
    if (news == SONDE_THREAD_HAS_ENDED && end_thread(tid, thread, self))
      g_hash_table_iter_remove(&threads);
  }
  return has_run;
}
