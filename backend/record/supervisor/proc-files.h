// What /proc says about a process and its threads.
#pragma once

#include <glib.h>
#include <sys/types.h>

// One of a thread's files.
typedef struct {
  pid_t pid, tid;
  const char *name;
  int fd; // Or -1.
} SondeProcFile;

static inline SondeProcFile sonde_proc_file(pid_t pid, pid_t tid, const char *name) {
  return (SondeProcFile){pid, tid, name, -1};
}

// Gets the file's text anew. It stays open for the next time while descriptors are plenty.
gboolean sonde_proc_file_read(SondeProcFile *file, char *text, gsize room);
void sonde_proc_file_close(SondeProcFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SondeProcFile, sonde_proc_file_close)

// A descriptor of it, or -1.
int sonde_proc_open(pid_t pid, pid_t tid, const char *name);

// These give NULL for a file that cannot be read. `id` is that of a process or of a thread.
char *sonde_proc_dup_text(pid_t id, const char *name, gsize *bytes);
GStrv sonde_proc_dup_words(pid_t id, const char *name); // Of cmdline or environ.

// The value on a file's first line of the form "key: value".
char *sonde_proc_dup_field(const char *path, const char *key);
char *sonde_proc_dup_status(pid_t id, const char *key);

// Whether a process has mapped a file whose path holds `part`.
gboolean sonde_proc_maps_file(pid_t pid, const char *part);

// From schedstat. While the thread is on a processor or queued for one, these lag.
typedef struct {
  gint64 run_ns, queued_ns, n_dispatches;
} SondeTaskClocks;

// Fails for a thread that has ended, or has not yet run.
gboolean sonde_proc_read_clocks(SondeProcFile *schedstat, SondeTaskClocks *clocks);

typedef struct {
  char state;
  pid_t parent;
  guint64 start_ticks;
  gboolean has_program; // False in the midst of exec, and once the thread has ended.
  guint64 first_sp;     // 0 where ptrace access is denied.
} SondeTaskStat;

gboolean sonde_proc_read_stat(pid_t pid, pid_t tid, SondeTaskStat *stat);

// The ids of a process's threads, or of all processes for 0: a pid_t each.
GArray *sonde_proc_list(pid_t pid);

// A thread through which the process's memory can be read, or 0. The first may have ended.
pid_t sonde_proc_find_live_thread(pid_t pid, SondeTaskStat *stat);

// A process that its parent has not yet collected has ended too.
gboolean sonde_proc_has_ended(pid_t pid);

// Appends the processes that a thread has started, a pid_t each.
void sonde_proc_list_children(pid_t pid, pid_t tid, GArray *children);

// The id that was last given to a thread, or 0.
pid_t sonde_proc_read_last_pid(void);

// The CPU time of a whole process, its ended threads included, or 0 if it is gone.
guint64 sonde_proc_read_cpu_ns(pid_t pid);
