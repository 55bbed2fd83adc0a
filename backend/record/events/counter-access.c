#include "counter-access.h"

#include "core-types.h"
#include "installation.h"
#include "perf-event.h"

#include <dlfcn.h>
#include <errno.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, result)                                                                       \
  PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

// The usual names of perf's, which so need no module. libpfm4 knows the rest.
static const struct {
  const char *name;
  guint32 type;
  guint64 config;
  const char *description;
} perf_names[] = {
    {"cycles", HARDWARE(CPU_CYCLES), N_("Processor cycles")},
    {"instructions", HARDWARE(INSTRUCTIONS), N_("Instructions completed")},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), N_("Branches completed")},
    {"branch-misses", HARDWARE(BRANCH_MISSES), N_("Mispredicted branches")},
    {"cache-references", HARDWARE(CACHE_REFERENCES), N_("Accesses to the last-level cache")},
    {"cache-misses", HARDWARE(CACHE_MISSES), N_("Misses in the last-level cache")},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), N_("Cycles that issue nothing")},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), N_("Cycles that retire nothing")},
    {"L1-dcache-loads", CACHE(L1D, ACCESS), N_("Loads from the first-level data cache")},
    {"L1-dcache-load-misses", CACHE(L1D, MISS), N_("Loads that miss the first-level data cache")},
    {"dTLB-load-misses", CACHE(DTLB, MISS), N_("Loads that miss the TLB")},
    {"page-faults", SOFTWARE(PAGE_FAULTS), N_("Page faults")},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN), N_("Page faults that read nothing from disk")},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ), N_("Page faults that read from disk")},
    {"task-clock", SOFTWARE(TASK_CLOCK), N_("Nanoseconds on a processor")},
};

static const SondeCounterNames *open_names(GError **error) {
  g_autofree char *path = sonde_installation_dup_path(SONDE_PART_COUNTER_NAMES);
  void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const SondeCounterNames *names = module ? dlsym(module, "sonde_counter_names") : NULL;
  if (!names)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("Without PAPI, Sonde knows only the events that “sonde events” lists (%s)"),
                dlerror());
  return names;
}

static guint find_by_name(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS],
                          GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(perf_names); i++)
    if (!g_ascii_strcasecmp(name, perf_names[i].name)) {
      parts[0] = (SondeCounter){.type = perf_names[i].type, .config = perf_names[i].config};
      return 1;
    }
  parts[0] = (SondeCounter){.type = PERF_TYPE_RAW};
  if (*name == 'r' &&
      g_ascii_string_to_unsigned(name + 1, 16, 0, G_MAXUINT64, &parts->config, NULL))
    return 1;
  const SondeCounterNames *names = open_names(error);
  guint count = names ? names->find(name, parts, error) : 0;
  if (count && parts->type == PERF_TYPE_SOFTWARE &&
      (parts->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
       parts->config == PERF_COUNT_SW_CPU_MIGRATIONS)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("“%s” happens in the kernel, where Sonde takes no samples. “Wait time” shows "
                  "where threads block, and “sonde stat” counts context switches"),
                name);
    return 0;
  }
  return count;
}

guint sonde_counter_find(const char *name, SondeCounter parts[SONDE_MAX_COUNTERS], GError **error) {
  guint count = find_by_name(name, parts, error);
  return count ? sonde_core_types_spread(name, parts, count, error) : 0;
}

gboolean sonde_counter_explain_failure(const char *name, GError **error) {
  enum { MOST_THAT_ALLOWS_USERS = 2 };
  int cause = errno;
  g_autofree char *text = NULL;
  g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL);
  gint64 paranoia = text ? g_ascii_strtoll(text, NULL, 10) : 0;
  gboolean denied = cause == EACCES || cause == EPERM || cause == ENOSYS;
  if (denied && paranoia > MOST_THAT_ALLOWS_USERS)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                _("“%s” is not allowed, as kernel.perf_event_paranoid is %d. An administrator can "
                  "allow it with “sysctl kernel.perf_event_paranoid=2”"),
                name, (int)paranoia);
  else if (denied)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                _("“%s” is not allowed, as a container or a security policy refuses "
                  "perf_event_open. Allow that call, or record outside the container"),
                name);
  else if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("This machine has no working counter for “%s”; a virtual machine often has none. "
                  "“sonde events” lists the events that work here"),
                name);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("The kernel refuses “%s”: %s. Try a lower rate, or another of “sonde events”"),
                name, g_strerror(cause));
  return FALSE;
}

// A seccomp filter may answer the call by ending the process.
static gboolean survives_opening(struct perf_event_attr *attributes) {
  if (prctl(PR_GET_SECCOMP) <= 0)
    return TRUE;
  // A child that sends no signal can be waited for even where SIGCHLD is ignored.
  pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    sonde_perf_event_open(attributes, 0);
    _exit(0);
  }
  int status = 0;
  if (child > 0)
    waitpid(child, &status, __WCLONE);
  errno = EPERM;
  return !WIFSIGNALED(status);
}

gboolean sonde_counter_try_sampling(const char *name, const SondeCounter *counter, GError **error) {
  struct perf_event_attr attributes = sonde_perf_event_describe(counter);
  int fd = !survives_opening(&attributes) ? -1 : sonde_perf_event_open(&attributes, 0);
  return fd < 0 ? sonde_counter_explain_failure(name, error) : close(fd) == 0;
}

typedef struct {
  SondeCounterVisit *visit;
  gpointer data;
} Filter;

static gboolean works(const char *name, GError **error) {
  SondeCounter parts[SONDE_MAX_COUNTERS];
  guint count = sonde_counter_find(name, parts, error);
  for (guint i = 0; i < count; i++) {
    parts[i].period = 1000000;
    if (!sonde_counter_try_sampling(name, &parts[i], error))
      return FALSE;
  }
  return count > 0;
}

static void pass_if_working(const char *name, const char *description, const char *family,
                            gpointer data) {
  const Filter *filter = data;
  if (works(name, NULL))
    filter->visit(name, description, family, filter->data);
}

char *sonde_counter_list(SondeCounterVisit *visit, gpointer data) {
  Filter filter = {visit, data};
  for (gsize i = 0; i < G_N_ELEMENTS(perf_names); i++)
    pass_if_working(perf_names[i].name, _(perf_names[i].description), _("Perf events"), &filter);
  g_autoptr(GError) error = NULL;
  const SondeCounterNames *names = works("cycles", &error) ? open_names(&error) : NULL;
  if (names)
    names->list(pass_if_working, &filter);
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED) && !works("cycles", NULL))
    return g_strdup(_("This machine has no hardware counters; a virtual machine often has none"));
  return error ? g_strdup(error->message) : NULL;
}
