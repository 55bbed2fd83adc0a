#include "launch.h"

#include "../supervisor/proc-files.h"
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
  return g_getenv(first) ? g_strjoin(".", g_getenv(first), second ? g_getenv(second) : NULL, NULL)
                         : NULL;
}

// NULL under a launcher that names its job nowhere.
static char *find_job_name(const SondeRankVariables *variables) {
  // A variable counts if the rank's own begins with `beside`. Inner launchers come first.
  static const struct {
    const char *beside, *first, *second;
  } names[] = {
      {"OMPI", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
      {"OMPI", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"},
      {"PMI_", "I_MPI_HYDRA_UUID"},
      {"PMI_", "FLUX_JOB_ID"},
      {"FLUX", "FLUX_JOB_ID"},
      {"SLURM", "SLURM_JOB_ID", "SLURM_STEP_ID"},
      {"", "PALS_APID"},
      {"", "ALPS_APP_ID"},
      {"PMI", "PMI_JOBID"},
      {"PMI", "PMI_KVSNAME"},
      {"PMIX", "PMIX_NAMESPACE"},
  };
  char *name = g_str_has_prefix(variables->rank, "PMI") ? find_hydra_address() : NULL;
  for (gsize i = 0; !name && i < G_N_ELEMENTS(names); i++)
    if (g_str_has_prefix(variables->rank, names[i].beside))
      name = join_variables(names[i].first, names[i].second);
  return name;
}

static gboolean is_on_one_host(const SondeRank *found) {
  static const char *const local_sizes[][2] = {{"OMPI", "OMPI_COMM_WORLD_LOCAL_SIZE"},
                                               {"PMI_", "MPI_LOCALNRANKS"}};
  for (gsize i = 0; i < G_N_ELEMENTS(local_sizes); i++)
    if (g_str_has_prefix(found->variables->rank, local_sizes[i][0]) && g_getenv(local_sizes[i][1]))
      return sonde_rank_parse(g_getenv(local_sizes[i][1])) == found->size;
  return found->size == 1 || sonde_rank_parse(g_getenv("SLURM_STEP_NUM_NODES")) == 1 ||
         sonde_rank_parse(g_getenv("FLUX_JOB_NNODES")) == 1;
}

// PBS ends an id with its server's name. Grid Engine's variable has a name that anyone may use.
static char *dup_scheduler_job(void) {
  const char *const names[] = {"FLUX_JOB_ID", "SLURM_JOB_ID",
                               "PBS_JOBID",   "LSB_JOBID",
                               "PJM_JOBID",   g_getenv("SGE_ROOT") ? "JOB_ID" : NULL,
                               NULL};
  for (const char *const *name = names; *name; name++) {
    const char *id = g_getenv(*name);
    if (id && strcspn(id, "."))
      return g_strdelimit(g_strndup(id, strcspn(id, ".")), "/ \t\n", '_');
  }
  return NULL;
}

static SondeLaunch new_launch(SondeRank found, const char *name) {
  SondeLaunch launch = {.rank = found.rank,
                        .size = found.size,
                        .is_unique = name != NULL,
                        .scheduler_job = dup_scheduler_job(),
                        .n_restarts = MAX(sonde_rank_parse(g_getenv("SLURM_RESTART_COUNT")), 0)};
  g_autofree char *text =
      g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, name ? name : "",
                      name ? 0 : found.size, launch.n_restarts);
  launch.identity = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  return launch;
}

SondeLaunch sonde_launch_new_alone(void) {
  g_autofree char *name = g_uuid_string_random();
  SondeLaunch launch = new_launch((SondeRank){.rank = -1, .size = -1}, name);
  launch.label =
      launch.scheduler_job ? g_strdup(launch.scheduler_job) : g_strdup_printf("%d", getpid());
  return launch;
}

static char *dup_rank_label(const SondeLaunch *launch) {
  enum { LABEL_DIGITS = 8 };
  gint64 step = sonde_rank_parse(g_getenv("SLURM_STEP_ID"));
  if (!launch->scheduler_job)
    return g_strndup(launch->identity, LABEL_DIGITS);
  if (launch->is_unique && step >= 0 && !g_strcmp0(launch->scheduler_job, g_getenv("SLURM_JOB_ID")))
    return g_strdup_printf("%s.%" G_GINT64_FORMAT, launch->scheduler_job, step);
  return g_strdup(launch->scheduler_job);
}

SondeLaunch sonde_launch_detect(const char *identity) {
  SondeRank found = sonde_rank_find(getenv);
  if (!found.variables && !identity)
    return sonde_launch_new_alone();
  g_autofree char *name = identity ? g_strdup(identity) : find_job_name(found.variables);
  SondeLaunch launch = new_launch(found, name);
  if (identity) {
    g_free(launch.identity);
    launch.identity = g_strdup(identity);
  }
  launch.has_outer_sonde = identity != NULL;
  launch.is_on_one_host = found.variables && is_on_one_host(&found);
  launch.has_several_programs = sonde_rank_parse(getenv("OMPI_NUM_APP_CTX")) > 1;
  launch.label = dup_rank_label(&launch);
  return launch;
}

static GStrv others_environment; // The lookup has no other way to get it.

static char *get_others_variable(const char *name) {
  return (char *)g_environ_getenv(others_environment, name);
}

gint64 sonde_launch_find_rank(pid_t pid) {
  others_environment = sonde_proc_dup_words(pid, "environ");
  gint64 rank = sonde_rank_find(get_others_variable).rank;
  g_clear_pointer(&others_environment, g_strfreev);
  return rank;
}

void sonde_launch_clear(SondeLaunch *launch) {
  g_free(launch->identity);
  g_free(launch->label);
  g_free(launch->scheduler_job);
}

gboolean sonde_launch_is_first(void) {
  return sonde_rank_find(getenv).rank <= 0;
}

gint64 sonde_launch_count_peers(void) {
  SondeRank found = sonde_rank_find(getenv);
  if (!found.variables)
    return 1;
  const char *name = found.variables->rank;
  g_auto(GStrv) parents = sonde_proc_dup_words(getppid(), "environ");
  return g_strcmp0(g_environ_getenv(parents, name), getenv(name)) ? found.size : 1;
}

// Multiples of the golden ratio spread evenly, and fall in with no layout of ranks on nodes.
gboolean sonde_rank_is_chosen(gint64 rank, double fraction) {
  return rank < 0 || ldexp((double)((guint64)rank * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 11),
                           -53) < fraction;
}
