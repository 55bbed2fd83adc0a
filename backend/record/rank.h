// The variables in which launchers tell a process its rank. No GLib: the preload uses this too.
#pragma once

#include <stdint.h>
#include <stdlib.h>

typedef struct {
  const char *rank, *size;
  // Slurm also gives a rank to a batch script, which has no step, and to an interactive shell,
  // whose step has a number out of range.
  const char *required;
} SondeRankVariables;

// MPI's come before Slurm's, which an mpirun inside a batch job inherits.
static const SondeRankVariables sonde_rank_variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL},
    {"PMI_RANK", "PMI_SIZE", NULL},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL},
    {"PALS_RANKID", "PALS_WORLD_SIZE", NULL},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_ID"},
    {"PMIX_RANK", "PMIX_SIZE", NULL},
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

// NULL where no launcher started this process.
static inline const SondeRankVariables *sonde_rank_find_variables(char *(*lookup)(const char *)) {
  for (size_t i = 0; i < sizeof sonde_rank_variables / sizeof *sonde_rank_variables; i++) {
    const SondeRankVariables *variables = &sonde_rank_variables[i];
    if (sonde_rank_parse(lookup(variables->rank)) >= 0 &&
        (!variables->required || sonde_rank_parse(lookup(variables->required)) >= 0))
      return variables;
  }
  return NULL;
}
