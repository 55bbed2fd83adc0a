// The variables in which launchers tell a process its rank. No GLib: the preload uses this too.
#pragma once

#include <stdint.h>
#include <stdlib.h>

typedef struct {
  const char *rank, *size; // The second may be NULL, or unset.
  // Slurm also gives a rank to a batch script, which has no step, and to an interactive shell,
  // whose step has a number out of range.
  const char *required;
} SondeRankVariables;

// Those of an inner launcher come before those that it may have inherited from an outer one.
static const SondeRankVariables sonde_rank_variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE"},
    {"PMI_ID", NULL},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"PALS_RANKID", "PALS_WORLD_SIZE"},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID"},
    {"ALPS_APP_PE", NULL},
    {"PMIX_RANK", "PMIX_SIZE"},
};

// Returns -1 for anything but a whole number. With strtoll, a preload built on glibc 2.38 or later
// would need that version too.
static inline int64_t sonde_rank_parse(const char *text) {
  int64_t number = text && *text ? 0 : -1;
  for (; number >= 0 && *text; text++) {
    number = number * 10 + (*text - '0');
    if (*text < '0' || *text > '9' || number > INT32_MAX)
      return -1;
  }
  return number;
}

typedef struct {
  const SondeRankVariables *variables; // NULL where no launcher has started the process.
  int64_t rank, size;                  // Either may be -1.
} SondeRank;

static inline SondeRank sonde_rank_find(char *(*lookup)(const char *)) {
  for (size_t i = 0; i < sizeof sonde_rank_variables / sizeof *sonde_rank_variables; i++) {
    const SondeRankVariables *variables = &sonde_rank_variables[i];
    int64_t rank = sonde_rank_parse(lookup(variables->rank));
    int64_t size = variables->size ? sonde_rank_parse(lookup(variables->size)) : -1;
    if (rank >= 0 && (!variables->required || sonde_rank_parse(lookup(variables->required)) >= 0))
      return (SondeRank){variables, rank, size > rank ? size : -1};
  }
  return (SondeRank){.rank = -1, .size = -1};
}
