#include "counted-metrics.h"

#define COUNT(name, family)                                                                        \
  { {name, "", 1}, SONDE_FAMILY_##family }
#define BYTES(name, family)                                                                        \
  { {name, "B", 1}, SONDE_FAMILY_##family }
#define TIMED(name, family)                                                                        \
  { {name, "s", 1000000000}, SONDE_FAMILY_##family }
#define SAMPLED(name)                                                                              \
  { {name, "s", 1000000}, SONDE_FAMILY_OPENMP }

const SondeCountedMetric sonde_counted_metrics[SONDE_N_COUNTED] = {
    [SONDE_COUNTED_NONE] = COUNT("", NONE),
    [SONDE_COUNTED_GPU_TIME] = TIMED("GPU time", GPU),
    [SONDE_COUNTED_GPU_IDLE] = TIMED("GPU idle", GPU),
    [SONDE_COUNTED_GPU_OPERATIONS] = COUNT("GPU operations", GPU),
    [SONDE_COUNTED_GPU_UPLOADED] = BYTES("Bytes to GPU", GPU),
    [SONDE_COUNTED_GPU_DOWNLOADED] = BYTES("Bytes from GPU", GPU),
    [SONDE_COUNTED_GPU_MOVED] = BYTES("Bytes within GPUs", GPU),
    [SONDE_COUNTED_GPU_SYNC_TIME] = TIMED("GPU sync time", GPU),
    [SONDE_COUNTED_GPU_SYNCS] = COUNT("GPU syncs", GPU),
    [SONDE_COUNTED_CALLS] = COUNT("Calls", CALLS),
    [SONDE_COUNTED_MPI_TIME] = TIMED("MPI time", MPI),
    [SONDE_COUNTED_MPI_CALLS] = COUNT("MPI calls", MPI),
    [SONDE_COUNTED_MPI_SENT] = BYTES("MPI bytes sent", MPI),
    [SONDE_COUNTED_MPI_RECEIVED] = BYTES("MPI bytes received", MPI),
    [SONDE_COUNTED_WRITTEN] = BYTES("Bytes written", IO),
    [SONDE_COUNTED_READ] = BYTES("Bytes read", IO),
    [SONDE_COUNTED_IO_TIME] = TIMED("I/O time", IO),
    [SONDE_COUNTED_IO_CALLS] = COUNT("I/O calls", IO),
    [SONDE_COUNTED_ALLOCATED] = BYTES("Bytes allocated", HEAP),
    [SONDE_COUNTED_LEAKED] = BYTES("Bytes leaked", HEAP),
    [SONDE_COUNTED_AT_PEAK] = BYTES("Bytes at peak", HEAP),
    [SONDE_COUNTED_ALLOCATIONS] = COUNT("Allocations", HEAP),
    [SONDE_COUNTED_BLAME] = TIMED("Wait caused", BLAME),
    [SONDE_COUNTED_OPENMP_WAIT] = SAMPLED("OpenMP wait"),
    [SONDE_COUNTED_OPENMP_WORK] = SAMPLED("OpenMP work"),
    [SONDE_COUNTED_OPENMP_OVERHEAD] = SAMPLED("OpenMP overhead"),
    [SONDE_COUNTED_SERIAL] = SAMPLED("Serial time"),
};

// By kind: where a tally's calls, bytes and time go. The time of a GPU's work is in its trace.
static const SondeCounted metrics_of_tallies[SONDE_N_TALLY_KINDS][3] = {
    [SONDE_TALLY_MPI] = {SONDE_COUNTED_MPI_CALLS, 0, SONDE_COUNTED_MPI_TIME},
    [SONDE_TALLY_SEND] = {SONDE_COUNTED_MPI_CALLS, SONDE_COUNTED_MPI_SENT, SONDE_COUNTED_MPI_TIME},
    [SONDE_TALLY_RECEIVE] = {SONDE_COUNTED_MPI_CALLS, SONDE_COUNTED_MPI_RECEIVED,
                             SONDE_COUNTED_MPI_TIME},
    [SONDE_TALLY_GET] = {SONDE_COUNTED_MPI_CALLS, SONDE_COUNTED_MPI_RECEIVED,
                         SONDE_COUNTED_MPI_TIME},
    [SONDE_TALLY_COLLECTIVE] = {SONDE_COUNTED_MPI_CALLS, SONDE_COUNTED_MPI_SENT,
                                SONDE_COUNTED_MPI_TIME},
    [SONDE_TALLY_FILE] = {SONDE_COUNTED_IO_CALLS, 0, SONDE_COUNTED_IO_TIME},
    [SONDE_TALLY_READ] = {SONDE_COUNTED_IO_CALLS, SONDE_COUNTED_READ, SONDE_COUNTED_IO_TIME},
    [SONDE_TALLY_WRITE] = {SONDE_COUNTED_IO_CALLS, SONDE_COUNTED_WRITTEN, SONDE_COUNTED_IO_TIME},
    [SONDE_TALLY_ALLOCATION] = {SONDE_COUNTED_ALLOCATIONS, SONDE_COUNTED_ALLOCATED},
    [SONDE_TALLY_LEAK] = {0, SONDE_COUNTED_LEAKED},
    [SONDE_TALLY_PEAK] = {0, SONDE_COUNTED_AT_PEAK},
    [SONDE_TALLY_BLAME] = {0, 0, SONDE_COUNTED_BLAME},
    [SONDE_TALLY_CALL] = {SONDE_COUNTED_CALLS},
    [SONDE_TALLY_GPU_KERNEL] = {SONDE_COUNTED_GPU_OPERATIONS},
    [SONDE_TALLY_GPU_UPLOAD] = {SONDE_COUNTED_GPU_OPERATIONS, SONDE_COUNTED_GPU_UPLOADED},
    [SONDE_TALLY_GPU_DOWNLOAD] = {SONDE_COUNTED_GPU_OPERATIONS, SONDE_COUNTED_GPU_DOWNLOADED},
    [SONDE_TALLY_GPU_COPY] = {SONDE_COUNTED_GPU_OPERATIONS, SONDE_COUNTED_GPU_MOVED},
    [SONDE_TALLY_GPU_FILL] = {SONDE_COUNTED_GPU_OPERATIONS, SONDE_COUNTED_GPU_MOVED},
    [SONDE_TALLY_GPU_SYNC] = {SONDE_COUNTED_GPU_SYNCS, 0, SONDE_COUNTED_GPU_SYNC_TIME},
    [SONDE_TALLY_GPU_IDLE] = {0, 0, SONDE_COUNTED_GPU_IDLE},
};

SondeMetricFamily sonde_tally_get_family(SondeTallyKind kind) {
  const SondeCounted *metrics = metrics_of_tallies[kind];
  return kind == SONDE_TALLY_HEAP ? SONDE_FAMILY_HEAP
         : kind == SONDE_TALLY_STAY
             ? SONDE_FAMILY_BLAME
             : sonde_counted_metrics[MAX(metrics[0], MAX(metrics[1], metrics[2]))].family;
}

void sonde_add_counted_tally(SondeProfileBuilder *profile, const guint16 *ids, SondeTally tally) {
  for (guint i = 0; i < G_N_ELEMENTS(tally.metrics); i++)
    tally.metrics[i] = ids[metrics_of_tallies[tally.kind][i]];
  sonde_profile_builder_add_tally(profile, &tally);
}
