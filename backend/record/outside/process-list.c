#include "process-list.h"

#include "../format/channel.h"
#include "../launch/program.h"
#include "../supervisor/proc-files.h"

#include <math.h>
#include <unistd.h>

// The kernel keeps only the first 15 bytes of a name.
static char *dup_name(pid_t pid, const char *first_word) {
  g_autofree char *name = sonde_proc_dup_text(pid, "comm", NULL);
  g_autofree char *base = g_path_get_basename(first_word ? first_word : "");
  if (!name || !*g_strchomp(name))
    return g_strdup_printf("%d", pid);
  return g_strdelimit(
      g_utf8_make_valid(strlen(name) == 15 && g_str_has_prefix(base, name) ? base : name, -1), "/",
      '_');
}

SondeProcessInfo sonde_process_info_read(pid_t pid) {
  SondeTaskStat stat = {0};
  sonde_proc_read_stat(pid, pid, &stat);
  g_auto(GStrv) words =
      sonde_proc_dup_words(sonde_proc_find_live_thread(pid, &(SondeTaskStat){0}), "cmdline");
  // A program that has given itself a shorter title leaves empty words.
  for (guint count = words ? g_strv_length(words) : 0; count && !*words[count - 1]; count--)
    g_clear_pointer(&words[count - 1], g_free);
  g_autofree char *command = words ? sonde_quote_command(words) : g_strdup("");
  return (SondeProcessInfo){pid, stat.start_ticks, dup_name(pid, words ? *words : NULL),
                            g_utf8_make_valid(command, -1)};
}

void sonde_process_info_clear(SondeProcessInfo *info) {
  g_free(info->name);
  g_free(info->command);
  *info = (SondeProcessInfo){0};
}

gboolean sonde_process_info_is_running(const SondeProcessInfo *info) {
  SondeTaskStat stat;
  return sonde_proc_read_stat(info->pid, info->pid, &stat) &&
         stat.start_ticks == info->start_ticks && sonde_proc_find_live_thread(info->pid, &stat);
}

static gboolean is_own(pid_t pid) {
  g_autofree char *owner = sonde_proc_dup_status(pid, "Uid");
  return pid != getpid() && owner && g_ascii_strtoull(owner, NULL, 10) == getuid() &&
         sonde_proc_find_live_thread(pid, &(SondeTaskStat){0});
}

static int compare(gconstpointer a, gconstpointer b) {
  const SondeProcessInfo *x = a, *y = b;
  if (x->load != y->load)
    return x->load < y->load ? 1 : -1;
  return x->start_ticks != y->start_ticks ? (x->start_ticks < y->start_ticks ? 1 : -1)
                                          : y->pid - x->pid;
}

GArray *sonde_process_list_new(void) {
  enum { MOMENT_US = 200000 };
  GArray *list = g_array_new(FALSE, FALSE, sizeof(SondeProcessInfo));
  g_array_set_clear_func(list, (GDestroyNotify)sonde_process_info_clear);
  g_autoptr(GArray) pids = sonde_proc_list(0);
  for (guint i = 0; i < pids->len; i++)
    if (is_own(g_array_index(pids, pid_t, i))) {
      SondeProcessInfo info = sonde_process_info_read(g_array_index(pids, pid_t, i));
      g_array_append_val(list, info);
    }
  SondeProcessInfo *first = (SondeProcessInfo *)list->data, *end = first + list->len;
  guint64 start_ns = sonde_clock_ns(CLOCK_MONOTONIC);
  for (SondeProcessInfo *info = first; info < end; info++)
    info->load = (double)sonde_proc_read_cpu_ns(info->pid);
  g_usleep(MOMENT_US);
  double moment_ns = (double)(sonde_clock_ns(CLOCK_MONOTONIC) - start_ns);
  // Whole percentages, lest the idle ones change places with every stray microsecond.
  for (SondeProcessInfo *info = first; info < end; info++)
    info->load =
        round(fmax((double)sonde_proc_read_cpu_ns(info->pid) - info->load, 0) / moment_ns * 100) /
        100;
  g_array_sort(list, compare);
  return list;
}
