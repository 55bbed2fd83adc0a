#include "proc-files.h"

#include "../format/channel.h"
#include "descriptor-limit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int sonde_proc_open(pid_t pid, pid_t tid, const char *name) {
  char path[64];
  g_snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

gboolean sonde_proc_file_read(SondeProcFile *self, char *text, gsize room) {
  gboolean was_open = self->fd >= 0;
  if (!was_open)
    self->fd = sonde_proc_open(self->pid, self->tid, self->name);
  gssize bytes = pread(self->fd, text, room - 1, 0);
  text[MAX(bytes, 0)] = 0;
  if (!was_open && !sonde_descriptor_may_stay_open(self->fd))
    sonde_proc_file_close(self);
  return bytes > 0;
}

void sonde_proc_file_close(SondeProcFile *self) {
  if (self->fd >= 0)
    close(self->fd);
  self->fd = -1;
}

char *sonde_proc_dup_text(pid_t id, const char *name, gsize *bytes) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", id, name);
  char *text = NULL;
  g_file_get_contents(path, &text, bytes, NULL);
  return text;
}

GStrv sonde_proc_dup_words(pid_t id, const char *name) {
  gsize bytes = 0;
  g_autofree char *text = sonde_proc_dup_text(id, name, &bytes);
  if (!text)
    return NULL;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (gsize at = 0; at < bytes; at += strlen(text + at) + 1)
    g_strv_builder_add(words, text + at);
  return g_strv_builder_end(words);
}

// Reads no further than it must: /proc/cpuinfo is slow on a large machine.
char *sonde_proc_dup_field(const char *path, const char *key) {
  FILE *file = fopen(path, "re");
  char *line = NULL, *value = NULL;
  for (size_t room = 0; file && !value && getline(&line, &room, file) > 0;)
    if (g_str_has_prefix(line, key) && strchr(line, ':'))
      value = g_strstrip(g_strdup(strchr(line, ':') + 1));
  free(line);
  if (file)
    fclose(file);
  return value;
}

char *sonde_proc_dup_status(pid_t id, const char *key) {
  g_autofree char *path = g_strdup_printf("/proc/%d/status", id);
  return sonde_proc_dup_field(path, key);
}

gboolean sonde_proc_maps_file(pid_t pid, const char *part) {
  g_autofree char *map = sonde_proc_dup_text(pid, "maps", NULL);
  return map && strstr(map, part);
}

gboolean sonde_proc_read_clocks(SondeProcFile *schedstat, SondeTaskClocks *clocks) {
  char text[80], *at = text;
  if (!sonde_proc_file_read(schedstat, text, sizeof text))
    return FALSE;
  clocks->run_ns = g_ascii_strtoll(at, &at, 10);
  clocks->queued_ns = g_ascii_strtoll(at, &at, 10);
  clocks->n_dispatches = g_ascii_strtoll(at, &at, 10);
  return clocks->n_dispatches > 0;
}

gboolean sonde_proc_read_stat(pid_t pid, pid_t tid, SondeTaskStat *stat) {
  // As proc(5) counts the fields.
  enum { PARENT = 4, START_TIME = 22, START_CODE = 26, START_STACK = 28 };
  char text[1024];
  g_auto(SondeProcFile) file = sonde_proc_file(pid, tid, "stat");
  char *at = sonde_proc_file_read(&file, text, sizeof text) ? strrchr(text, ')') : NULL;
  if (!at || strlen(at) < strlen(") S"))
    return FALSE;
  char state = at[2];
  at += strlen(") S");
  guint64 fields[START_STACK + 1];
  for (int i = PARENT; i <= START_STACK; i++)
    fields[i] = g_ascii_strtoull(at, &at, 10);
  *stat = (SondeTaskStat){state, (pid_t)fields[PARENT], fields[START_TIME], fields[START_CODE] != 0,
                          fields[START_STACK]};
  return TRUE;
}

GArray *sonde_proc_list(pid_t pid) {
  g_autofree char *path = pid ? g_strdup_printf("/proc/%d/task", pid) : g_strdup("/proc");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_ascii_isdigit(*name))
      g_array_append_vals(ids, &(pid_t){(pid_t)g_ascii_strtoll(name, NULL, 10)}, 1);
  return ids;
}

pid_t sonde_proc_find_live_thread(pid_t pid, SondeTaskStat *stat) {
  if (sonde_proc_read_stat(pid, pid, stat) && stat->has_program)
    return pid;
  g_autoptr(GArray) tids = sonde_proc_list(pid);
  for (guint i = 1; i < tids->len; i++)
    if (sonde_proc_read_stat(pid, g_array_index(tids, pid_t, i), stat) && stat->has_program)
      return g_array_index(tids, pid_t, i);
  return 0;
}

// The first thread is a zombie too while another runs on, or calls exec.
gboolean sonde_proc_has_ended(pid_t pid) {
  g_autoptr(GArray) tids = sonde_proc_list(pid);
  SondeTaskStat stat;
  return !sonde_proc_read_stat(pid, pid, &stat) || (strchr("ZX", stat.state) && tids->len <= 1);
}

void sonde_proc_list_children(pid_t pid, pid_t tid, GArray *children) {
  g_autofree char *name = g_strdup_printf("task/%d/children", tid);
  g_autofree char *text = sonde_proc_dup_text(pid, name, NULL);
  char *at = text;
  for (pid_t child; at && (child = (pid_t)g_ascii_strtoll(at, &at, 10));)
    g_array_append_val(children, child);
}

guint64 sonde_proc_read_cpu_ns(pid_t pid) {
  clockid_t clock;
  return clock_getcpuclockid(pid, &clock) == 0 ? sonde_clock_ns(clock) : 0;
}

pid_t sonde_proc_read_last_pid(void) {
  g_autofree char *text = NULL;
  const char *last =
      g_file_get_contents("/proc/loadavg", &text, NULL, NULL) ? strrchr(text, ' ') : NULL;
  return last ? (pid_t)g_ascii_strtoll(last, NULL, 10) : 0;
}
