#include "outside-process.h"

#include "../supervisor/proc-files.h"
#include "descriptor-limit.h"

#include <glib/gi18n.h>
#include <unistd.h>

struct SondeOutsideProcess {
  SondeMeasuredImage *image;
  SondeOutsideCounts *counts;
  GHashTable *measured; // By tid.
  GHashTable *threads;  // SondeOutsideThread, by tid.
  gboolean has_polled;
  guint64 first_sp;
  int memory_fd;                // It reads nothing once the memory that it was opened on is gone.
  guint64 first_cpu_ns, cpu_ns; // The clock of the whole process.
  guint64 charged_ns;           // To the threads that have ended.
};

static void add_threads(SondeOutsideProcess *self, SondeThreadAge age) {
  g_autoptr(GArray) tids = sonde_proc_list(self->image->pid);
  for (guint i = 0; i < tids->len; i++) {
    pid_t tid = g_array_index(tids, pid_t, i);
    SondeOutsideThread *thread =
        g_hash_table_contains(self->threads, GINT_TO_POINTER(tid))
            ? NULL
            : sonde_outside_thread_new(self->image, self->measured, tid, age, self->counts);
    if (thread)
      g_hash_table_insert(self->threads, GINT_TO_POINTER(tid), thread);
  }
}

SondeOutsideProcess *sonde_outside_process_new(SondeMeasuredImage *image, GHashTable *threads,
                                               SondeThreadAge age, SondeOutsideCounts *counts) {
  SondeTaskStat stat;
  pid_t live = sonde_proc_find_live_thread(image->pid, &stat);
  if (!live)
    return NULL;
  SondeOutsideProcess *self = g_new(SondeOutsideProcess, 1);
  *self = (SondeOutsideProcess){image,
                                counts,
                                threads,
                                g_hash_table_new(NULL, NULL),
                                .first_sp = stat.first_sp,
                                .memory_fd = sonde_proc_open(image->pid, live, "mem"),
                                .cpu_ns = sonde_proc_read_cpu_ns(image->pid)};
  self->first_cpu_ns = self->cpu_ns;
  if (self->memory_fd >= 0 && !sonde_descriptor_may_stay_open(self->memory_fd)) {
    close(self->memory_fd);
    self->memory_fd = -1;
  }
  image->remote = sonde_remote_target_new(live, stat.first_sp);
  add_threads(self, age);
  sonde_remote_target_read_map(image->remote);
  return self;
}

// A child of vfork leaves memory that lives on, and without randomised addresses two programs may
// begin with the same stack. So it takes both tests.
static gboolean has_same_program(SondeOutsideProcess *self) {
  SondeTaskStat stat;
  pid_t live = sonde_proc_find_live_thread(self->image->pid, &stat);
  if (!live || stat.first_sp != self->first_sp ||
      pread(self->memory_fd, &(char){0}, 1, (off_t)self->first_sp) == 0) {
    sonde_remote_target_outlive(self->image->remote);
    return FALSE;
  }
  sonde_remote_target_use_thread(self->image->remote, live);
  return TRUE;
}

static void end_thread(SondeOutsideProcess *self, gpointer tid, SondeOutsideThread *thread) {
  self->charged_ns += sonde_outside_thread_free(thread);
  if (GPOINTER_TO_INT(tid) == self->image->pid)
    return;
  sonde_measured_thread_end(g_hash_table_lookup(self->measured, tid),
                            &(SondeThreadMessage){.time_ns = sonde_clock_ns(CLOCK_MONOTONIC)});
  g_hash_table_remove(self->measured, tid);
}

gboolean sonde_outside_process_poll(SondeOutsideProcess *self, SondeOutsidePoll *poll) {
  if (!has_same_program(self))
    return FALSE;
  guint64 cpu_ns = sonde_proc_read_cpu_ns(self->image->pid);
  self->cpu_ns = MAX(self->cpu_ns, cpu_ns);
  add_threads(self, SONDE_THREAD_IS_NEW);
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer tid, thread; g_hash_table_iter_next(&threads, &tid, &thread);) {
    SondeThreadNews news = sonde_outside_thread_poll(thread, poll->interval_ns);
    poll->needs_stops |= sonde_outside_thread_needs_stops(thread);
    if (news == SONDE_THREAD_HAS_ENDED) {
      end_thread(self, tid, thread);
      g_hash_table_iter_remove(&threads);
    } else if (news == SONDE_THREAD_HAS_RUN || !self->has_polled) {
      sonde_proc_list_children(self->image->pid, GPOINTER_TO_INT(tid), poll->children);
    }
  }
  self->has_polled = TRUE;
  return TRUE;
}

// Threads that began and ended between two polls, and the last moments of the others.
static void charge_unseen(const SondeOutsideProcess *self) {
  SondeMeasuredThread *first =
      g_hash_table_lookup(self->measured, GINT_TO_POINTER(self->image->pid));
  gint64 unseen_ns = (gint64)(self->cpu_ns - self->first_cpu_ns - self->charged_ns);
  if (first && unseen_ns >= (gint64)sonde_tick_ns())
    sonde_measured_thread_add_unseen(first, unseen_ns);
}

void sonde_outside_process_free(SondeOutsideProcess *self) {
  has_same_program(self);
  GHashTableIter threads;
  g_hash_table_iter_init(&threads, self->threads);
  for (gpointer thread; g_hash_table_iter_next(&threads, NULL, &thread);)
    self->charged_ns += sonde_outside_thread_free(thread);
  charge_unseen(self);
  self->counts->polled_cpu_ns = self->cpu_ns;
  self->counts->real_cpu_ns += MAX(self->cpu_ns - self->first_cpu_ns, self->charged_ns);
  sonde_explain_kernel_row(self->image->writer, self->counts->kernel_ns, self->counts->real_cpu_ns);
  g_hash_table_unref(self->threads);
  if (self->memory_fd >= 0)
    close(self->memory_fd);
  g_free(self);
}
