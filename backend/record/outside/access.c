#include "access.h"

#include "../events/counter-access.h"
#include "../launch/loadability.h"
#include "../supervisor/proc-files.h"
#include "stack-ring.h"
#include "stopper.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

const char *sonde_access_find_inside_option(const SondeSettings *settings) {
  return settings->counts_io       ? "-e io"
         : settings->counts_heap   ? "-e memory"
         : settings->counts_calls  ? "-e calls"
         : settings->measures_gpu  ? "-e gpu"
         : settings->starts_paused ? "--paused"
                                   : NULL;
}

static gint64 read_status_number(pid_t pid, const char *key) {
  g_autofree char *text = sonde_proc_dup_status(pid, key);
  return text ? g_ascii_strtoll(text, NULL, 10) : -1;
}

static gint64 read_yama_scope(void) {
  g_autofree char *text = NULL;
  g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL);
  return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static char *explain_denial(pid_t tid, gboolean is_child) {
  enum { ONLY_DESCENDANTS = 1, ONLY_ADMINISTRATORS, NOBODY };
  gint64 owner = read_status_number(tid, "Uid"), scope = read_yama_scope();
  const struct passwd *user = getpwuid(owner);
  g_autofree char *name = user ? g_strdup(user->pw_name) : g_strdup_printf("%u", (guint)owner);
  if (owner != getuid())
    return g_strdup_printf(_("it belongs to the user %s. Record it as that user"), name);
  // The kernel hands the files of a process that is not dumpable to root.
  g_autofree char *path = g_strdup_printf("/proc/%d/mem", tid);
  struct stat status;
  if (stat(path, &status) == 0 && status.st_uid != getuid())
    return g_strdup(_("it is not dumpable, as it has changed its privileges or set PR_SET_DUMPABLE "
                      "to 0. Only root can record it"));
  if (scope >= NOBODY)
    return g_strdup_printf(_("kernel.yama.ptrace_scope is %d, which lets nobody read another "
                             "process. An administrator must lower it and restart the machine"),
                           (int)scope);
  if (scope == ONLY_ADMINISTRATORS)
    return g_strdup_printf(_("kernel.yama.ptrace_scope is 2, which lets only root read another "
                             "process. An administrator can allow it with “sysctl "
                             "kernel.yama.ptrace_scope=%d”"),
                           is_child);
  if (scope == ONLY_DESCENDANTS && !is_child)
    return g_strdup(_("kernel.yama.ptrace_scope is 1, which lets Sonde read only the programs that "
                      "it starts. Start it with “sonde record”, or have an administrator run "
                      "“sysctl kernel.yama.ptrace_scope=0”"));
  return g_strdup(_("a container or a security policy refuses process_vm_readv. Allow that call, "
                    "as “--cap-add SYS_PTRACE” does in a container"));
}

// A trial on a real process would disturb it. One that cannot exist shows whether a filter refuses
// the call itself.
static gboolean is_ptrace_refused(void) {
  return ptrace(PTRACE_SEIZE, G_MAXINT, 0, 0) != 0 && errno != ESRCH;
}

// Call with the errno of the perf event that has failed. NULL if stops will do.
static char *explain_no_samples(pid_t tid) {
  g_autoptr(GError) perf = NULL;
  sonde_counter_explain_failure("task-clock", &perf);
  gint64 tracer = read_status_number(tid, "TracerPid");
  if (!sonde_stopper_is_supported())
    return g_strdup_printf(_("on this processor that takes a perf event. %s"), perf->message);
  if (tracer > 0)
    return g_strdup_printf(
        _("process %d is tracing it already. Detach that debugger, or allow perf "
          "events: %s"),
        (int)tracer, perf->message);
  if (is_ptrace_refused())
    return g_strdup_printf(_("ptrace is refused, and so are perf events. %s"), perf->message);
  return NULL;
}

// NULL if nothing is in the way. The kernel checks the access before the address.
static char *find_obstacle(pid_t tid, gboolean is_child, const SondeSettings *settings) {
  struct iovec local = {&(char){0}, 1}, remote = {NULL, 1};
  if (process_vm_readv(tid, &local, 1, &remote, 1, 0) < 0 && errno != EFAULT)
    return errno == ESRCH ? g_strdup(_("it has ended")) : explain_denial(tid, is_child);
  SondeStackRing *ring = sonde_stack_ring_new(tid, settings, &(SondeRingLosses){0});
  if (!ring)
    return explain_no_samples(tid);
  sonde_stack_ring_free(ring);
  return NULL;
}

static char *find_obstacle_in_process(pid_t pid, const SondeSettings *settings) {
  const char *option = sonde_access_find_inside_option(settings);
  gint64 group = read_status_number(pid, "Tgid");
  pid_t live = sonde_proc_find_live_thread(pid, &(SondeTaskStat){0});
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", live);
  if (option)
    return g_strdup_printf(_("“%s” needs Sonde’s library inside the program. Leave it out, or "
                             "start the program with “sonde record”"),
                           option);
  if (group < 0)
    return g_strdup(_("there is no such process"));
  if (group != pid)
    return g_strdup_printf(_("it is a thread of process %d. Give that number"), (int)group);
  if (pid == getpid())
    return g_strdup(_("it is this very command"));
  if (!live)
    return g_strdup(_("it has ended, or is a thread of the kernel"));
  if (sonde_loadability_is_for_other_processor(program))
    return g_strdup(_("it is built for another processor or word size than Sonde"));
  return find_obstacle(live, FALSE, settings);
}

gboolean sonde_access_check_process(pid_t pid, const SondeSettings *settings, GError **error) {
  g_autofree char *obstacle = find_obstacle_in_process(pid, settings);
  if (obstacle)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Cannot measure process %d: %s"), pid,
                obstacle);
  return !obstacle;
}

// An idle child stands in for the program.
static char *find_obstacle_in_child(const SondeSettings *settings) {
  pid_t parent = getpid(), child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent)
      pause();
    _exit(0);
  }
  if (child < 0)
    return g_strdup(g_strerror(errno));
  char *obstacle = find_obstacle(child, TRUE, settings);
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  return obstacle;
}

gboolean sonde_access_check_child(const char *path, const SondeSettings *settings, GError **error) {
  const char *option = sonde_access_find_inside_option(settings);
  g_autofree char *obstacle =
      option ? g_strdup_printf(_("“%s” needs Sonde’s library inside the program. Leave it out, or "
                                 "link without -static"),
                               option)
             : find_obstacle_in_child(settings);
  if (obstacle)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("Cannot measure “%s”, which is linked statically: %s"), path, obstacle);
  return !obstacle;
}
