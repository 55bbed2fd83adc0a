#include "launch.h"

#include "rank.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static char *read_process_file(int pid, const char *name, gsize *bytes) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  char *text = NULL;
  g_file_get_contents(path, &text, bytes, NULL);
  return text;
}

// Fields are counted from 1, as proc(5) does.
static gint64 read_stat_field(int pid, guint field) {
  g_autofree char *text = read_process_file(pid, "stat", NULL);
  const char *name_end = text ? strrchr(text, ')') : NULL;
  g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", -1);
  return g_strv_length(fields) > field - 2 ? g_ascii_strtoll(fields[field - 2], NULL, 10) : 0;
}

// MPICH's launcher names a job in no variable, but each of its proxies is told where it listens.
static char *find_hydra_address(void) {
  enum { PARENT_FIELD = 4 };
  for (int pid = getppid(); pid > 1; pid = (int)read_stat_field(pid, PARENT_FIELD)) {
    gsize bytes = 0;
    g_autofree char *words = read_process_file(pid, "cmdline", &bytes);
    if (!words || !strstr(words, "pmi_proxy"))
      continue;
    GString *address = g_string_new(NULL);
    for (gsize at = 0, next; (next = at + strlen(words + at) + 1) < bytes; at = next)
      if (g_str_equal(words + at, "--control-port") || g_str_equal(words + at, "--upstream-port"))
        g_string_append(address, words + next);
    return g_string_free(address, address->len == 0);
  }
  return NULL;
}

static char *join_variables(const char *first, const char *second) {
  return g_getenv(first) ? g_strjoin(".", g_getenv(first), g_getenv(second), NULL) : NULL;
}

static char *find_job_name(const SondeRankVariables *variables, gboolean *is_readable) {
  static const char *const pairs[][2] = {
      {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
      {"OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
      {"PALS_APID", ""},
      {"PMI_JOBID", ""},
      {"PMI_KVSNAME", ""}};
  char *name = g_str_has_prefix(variables->rank, "OMPI") ? NULL : find_hydra_address();
  for (gsize i = 0; !name && i < G_N_ELEMENTS(pairs); i++)
    name = join_variables(pairs[i][0], pairs[i][1]);
  *is_readable = !name && (name = join_variables("SLURM_JOB_ID", "SLURM_STEP_ID"));
  // An unknown launcher is the parent of all ranks, at least on one host.
  enum { START_TIME_FIELD = 22 };
  return name ? name
              : g_strdup_printf("%s %d %" G_GINT64_FORMAT, g_get_host_name(), getppid(),
                                read_stat_field(getppid(), START_TIME_FIELD));
}

SondeLaunch sonde_launch_detect(void) {
  enum { LABEL_DIGITS = 8 };
  const SondeRankVariables *variables = sonde_rank_find_variables(getenv);
  if (!variables)
    return (SondeLaunch){.rank = -1, .size = -1};
  gboolean is_readable;
  g_autofree char *name = find_job_name(variables, &is_readable);
  SondeLaunch launch = {.rank = sonde_rank_parse(getenv(variables->rank)),
                        .size = sonde_rank_parse(getenv(variables->size)),
                        .identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1),
                        .has_several_programs = sonde_rank_parse(getenv("OMPI_NUM_APP_CTX")) > 1};
  launch.label = is_readable ? g_strdelimit(g_strdup(name), "/", '_')
                             : g_strndup(launch.identity, LABEL_DIGITS);
  return launch;
}

void sonde_launch_clear(SondeLaunch *launch) {
  g_free(launch->identity);
  g_free(launch->label);
}

gboolean sonde_launch_is_first(void) {
  const SondeRankVariables *variables = sonde_rank_find_variables(getenv);
  return !variables || sonde_rank_parse(getenv(variables->rank)) == 0;
}

gint64 sonde_launch_count_peers(void) {
  const SondeRankVariables *variables = sonde_rank_find_variables(getenv);
  if (!variables)
    return 1;
  g_autofree char *own = g_strconcat(variables->rank, "=", getenv(variables->rank), NULL);
  gsize bytes = 0;
  g_autofree char *parents = read_process_file(getppid(), "environ", &bytes);
  for (gsize at = 0; at < bytes; at += strlen(parents + at) + 1)
    if (g_str_equal(parents + at, own))
      return 1;
  return MAX(sonde_rank_parse(getenv(variables->size)), 1);
}

// Multiples of the golden ratio spread evenly, and fall in with no layout of ranks on nodes.
static gboolean is_chosen(gint64 rank, double fraction) {
  return ldexp((double)((guint64)rank * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 11), -53) <
         fraction;
}

gboolean sonde_launch_is_chosen(double fraction) {
  const SondeRankVariables *variables = sonde_rank_find_variables(getenv);
  return !variables || is_chosen(sonde_rank_parse(getenv(variables->rank)), fraction);
}

gint64 sonde_launch_count_chosen(const SondeLaunch *launch, double fraction) {
  gint64 count = 0;
  for (gint64 rank = 0; rank < launch->size; rank++)
    count += is_chosen(rank, fraction);
  return count;
}
