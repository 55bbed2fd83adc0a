#include "awaited-programs.h"

#include "../format/channel.h"
#include "../launch/loadability.h"
#include "../supervisor/proc-files.h"

enum { PATIENCE_NS = 1000000000 };

typedef struct {
  char *path;
  SondeLoadability obstacle;
  guint64 deadline_ns;
} Awaited;

struct SondeAwaitedPrograms {
  pid_t pid;
  GArray *awaited;   // The oldest first.
  GHashTable *found; // Of pids.
};

static void clear_awaited(gpointer awaited) {
  g_free(((Awaited *)awaited)->path);
}

SondeAwaitedPrograms *sonde_awaited_programs_new(pid_t pid) {
  SondeAwaitedPrograms *self = g_new(SondeAwaitedPrograms, 1);
  *self = (SondeAwaitedPrograms){pid, g_array_new(FALSE, FALSE, sizeof(Awaited)),
                                 g_hash_table_new(NULL, NULL)};
  g_array_set_clear_func(self->awaited, clear_awaited);
  return self;
}

void sonde_awaited_programs_free(SondeAwaitedPrograms *self) {
  g_array_unref(self->awaited);
  g_hash_table_unref(self->found);
  g_free(self);
}

void sonde_awaited_programs_add(SondeAwaitedPrograms *self, const char *path,
                                SondeLoadability obstacle) {
  g_array_append_vals(
      self->awaited,
      &(Awaited){g_strdup(path), obstacle, sonde_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS}, 1);
}

// The kernel names a process after its file, unless the program has chosen another name by now.
// Returns -1 for none.
static int match(const SondeAwaitedPrograms *self, pid_t pid) {
  g_autofree char *name = sonde_proc_dup_text(pid, "comm", NULL);
  for (guint i = self->awaited->len; name && i-- > 0;) {
    g_autofree char *base = g_path_get_basename(g_array_index(self->awaited, Awaited, i).path);
    if (g_str_has_prefix(base, g_strchomp(name)))
      return (int)i;
  }
  return -1;
}

// The loader, run as a program, is static too, but has the preload.
static gboolean runs_static_executable(pid_t pid) {
  g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
  g_autofree char *path = g_file_read_link(link, NULL);
  return path && sonde_loadability_is_static(path);
}

gboolean sonde_awaited_programs_find(SondeAwaitedPrograms *self, GArray *found) {
  if (!self->awaited->len)
    return FALSE;
  g_autoptr(GArray) tids = sonde_proc_list(self->pid);
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_array_append_val(candidates, self->pid);
  for (guint i = 0; i < tids->len; i++)
    sonde_proc_list_children(self->pid, g_array_index(tids, pid_t, i), candidates);
  for (guint i = 0; i < candidates->len && self->awaited->len; i++) {
    pid_t pid = g_array_index(candidates, pid_t, i);
    if (g_hash_table_contains(self->found, GINT_TO_POINTER(pid)) ||
        !sonde_proc_find_live_thread(pid, &(SondeTaskStat){0}))
      continue;
    int index = match(self, pid);
    if (!runs_static_executable(pid) &&
        (index < 0 || sonde_proc_maps_file(pid, "/libsonde-preload")))
      continue;
    g_hash_table_add(self->found, GINT_TO_POINTER(pid));
    g_array_remove_index(self->awaited, index < 0 ? self->awaited->len - 1 : (guint)index);
    g_array_append_val(found, pid);
  }
  return self->awaited->len > 0;
}

char *sonde_awaited_programs_take_missed(SondeAwaitedPrograms *self, gboolean is_over,
                                         SondeLoadability *obstacle) {
  Awaited *oldest = (Awaited *)self->awaited->data;
  if (!self->awaited->len || (!is_over && sonde_clock_ns(CLOCK_MONOTONIC) < oldest->deadline_ns))
    return NULL;
  char *path = g_steal_pointer(&oldest->path);
  *obstacle = oldest->obstacle;
  g_array_remove_index(self->awaited, 0);
  return path;
}
