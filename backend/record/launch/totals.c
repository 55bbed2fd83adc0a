#include "totals.h"

#include "../events/counter-access.h"
#include "../events/perf-event.h"
#include "conclusion.h"
#include "file-tree.h"
#include "run-folder.h"

#include <glib/gi18n.h>

typedef struct {
  int fd;
  guint row;
  SondeCounter counter;
} OpenCounter;

static void clear_total(gpointer total) {
  g_free(((SondeTotal *)total)->name);
}

static void close_counter(gpointer counter) {
  close(((OpenCounter *)counter)->fd);
}

void sonde_totals_clear(SondeTotals *self) {
  g_clear_pointer(&self->rows, g_array_unref);
  g_clear_error(&self->trouble);
}

static void add_row(SondeTotals *self, const char *name, const char *unit) {
  g_array_append_vals(self->rows, &(SondeTotal){.name = g_strdup(name), .unit = unit}, 1);
}

// The program inherits each counter, which starts when it calls exec.
static gboolean open_event(SondeTotals *self, const char *text, GArray *counters, GError **error) {
  g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, "@")));
  if (g_strv_contains((const char *[]){"cpu", "wait", "context-switches", "cs", NULL}, name))
    return TRUE; // Always shown.
  SondeCounter parts[SONDE_MAX_COUNTERS];
  guint count = sonde_counter_find(name, parts, error);
  for (guint i = 0; i < count; i++) {
    struct perf_event_attr attributes = sonde_perf_event_describe(&parts[i]);
    attributes.sample_type = 0;
    attributes.inherit = attributes.enable_on_exec = TRUE;
    int fd = sonde_perf_event_open(&attributes, 0);
    if (fd < 0)
      return sonde_counter_explain_failure(name, error);
    g_array_append_vals(counters, &(OpenCounter){fd, self->rows->len, parts[i]}, 1);
  }
  add_row(self, name, "");
  return count > 0;
}

static double to_seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void read_own(SondeTotals *self, const SondeProgramEnd *end, const GArray *counters,
                     double *values) {
  const struct rusage *usage = &end->usage;
  const double usual[] = {(double)end->elapsed_ns / 1e9, to_seconds(usage->ru_utime),
                          to_seconds(usage->ru_stime), (double)usage->ru_maxrss * 1024,
                          (double)(usage->ru_nvcsw + usage->ru_nivcsw)};
  memcpy(values, usual, sizeof usual);
  for (guint i = 0; i < counters->len; i++) {
    const OpenCounter *counter = &g_array_index(counters, OpenCounter, i);
    SondeCounterReading reading;
    if (read(counter->fd, &reading, sizeof reading) != sizeof reading)
      continue;
    bool is_scaled;
    values[counter->row] += (double)sonde_counter_measure(
        &counter->counter, (SondeCounterReading){0}, reading, &is_scaled);
    self->is_scaled |= is_scaled;
  }
}

static void add_rank(SondeTotals *self, const double *values) {
  for (guint i = 0; i < self->rows->len; i++) {
    SondeTotal *total = &g_array_index(self->rows, SondeTotal, i);
    total->least = self->n_ranks ? MIN(total->least, values[i]) : values[i];
    total->most = MAX(total->most, values[i]);
    total->sum += values[i];
  }
  self->n_ranks++;
}

static char *dup_rank_path(const char *folder, gint64 rank) {
  return g_strdup_printf("%s/%" G_GINT64_FORMAT, folder, rank);
}

static void pool(SondeTotals *self, const SondeLaunch *launch, const char *folder,
                 const double *values) {
  gsize bytes = self->rows->len * sizeof *values;
  g_autofree char *own = dup_rank_path(folder, launch->rank);
  if (!g_file_set_contents_full(own, (const char *)values, (gssize)bytes, G_FILE_SET_CONTENTS_NONE,
                                0666, &self->trouble))
    add_rank(self, values);
  if (!sonde_job_end_arrive(
          &(SondeJobEnd){folder, launch, .fraction = 1, .most_ranks = launch->size}, NULL))
    return;
  for (gint64 rank = 0; rank < launch->size; rank++) {
    g_autofree char *path = dup_rank_path(folder, rank), *stored = NULL;
    gsize stored_bytes;
    if (g_file_get_contents(path, &stored, &stored_bytes, NULL) && stored_bytes == bytes)
      add_rank(self, (const double *)stored);
  }
  sonde_remove_tree(folder);
}

gboolean sonde_count_totals(char **arguments, const char *const *events, SondeTotals *self,
                            GError **error) {
  g_autoptr(SondeProgram) program = sonde_program_new(arguments, error);
  if (!program)
    return FALSE;
  self->rows = g_array_new(FALSE, FALSE, sizeof(SondeTotal));
  g_array_set_clear_func(self->rows, clear_total);
  add_row(self, _("Elapsed time"), "s");
  add_row(self, _("User time"), "s");
  add_row(self, _("System time"), "s");
  add_row(self, _("Peak memory"), "B");
  add_row(self, _("Context switches"), "");
  g_autoptr(GArray) counters = g_array_new(FALSE, FALSE, sizeof(OpenCounter));
  g_array_set_clear_func(counters, close_counter);
  for (; events && *events; events++)
    if (!open_event(self, *events, counters, error))
      return FALSE;
  if (!sonde_program_start(program, environ, error))
    return FALSE;

  g_auto(SondeLaunch) launch = sonde_launch_detect(NULL);
  SondeProgramEnd end;
  sonde_program_await_end(program, &end);
  self->status = end.status;
  g_autofree double *values = g_new0(double, self->rows->len);
  read_own(self, &end, counters, values);
  g_autofree char *wanted =
      launch.size > 1 ? g_strdup_printf(".sonde-stat-%.16s", launch.identity) : NULL;
  g_autofree char *folder =
      wanted
          ? sonde_run_folder_claim(&(SondeFolderRequest){wanted, "", &launch}, NULL, &self->trouble)
          : NULL;
  if (folder)
    pool(self, &launch, folder, values);
  else
    add_rank(self, values);
  return TRUE;
}
