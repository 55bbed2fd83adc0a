#include "launch.h"

#include "proc-files.h"
#include "rank.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static SondeTaskStat read_stat(pid_t pid) {
  SondeTaskStat stat = {0};
  sonde_proc_read_stat(pid, pid, &stat);
  return stat;
}

// MPICH's launcher names a job in no variable, but each of its proxies is told where it listens.
static char *find_hydra_address(void) {
  for (pid_t pid = getppid(); pid > 1; pid = read_stat(pid).parent) {
    g_auto(GStrv) words = sonde_proc_dup_words(pid, "cmdline");
    if (!words || !*words || !strstr(*words, "pmi_proxy"))
      continue;
    GString *address = g_string_new(NULL);
    for (char **word = words; word[1]; word++)
      if (g_str_equal(*word, "--control-port") || g_str_equal(*word, "--upstream-port"))
        g_string_append(address, word[1]);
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
  return name ? name
              : g_strdup_printf("%s %d %" G_GUINT64_FORMAT, g_get_host_name(), getppid(),
                                read_stat(getppid()).start_ticks);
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

static GStrv others_environment; // The lookup has no other way to get it.

static char *get_others_variable(const char *name) {
  return (char *)g_environ_getenv(others_environment, name);
}

gint64 sonde_launch_find_rank(pid_t pid) {
  others_environment = sonde_proc_dup_words(pid, "environ");
  const SondeRankVariables *variables = sonde_rank_find_variables(get_others_variable);
  gint64 rank = variables ? sonde_rank_parse(get_others_variable(variables->rank)) : -1;
  g_clear_pointer(&others_environment, g_strfreev);
  return rank;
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
  g_auto(GStrv) parents = sonde_proc_dup_words(getppid(), "environ");
  if (!g_strcmp0(g_environ_getenv(parents, variables->rank), getenv(variables->rank)))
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
