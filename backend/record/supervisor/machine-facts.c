#include "machine-facts.h"

#include "../format/channel.h"
#include "../unwind/arch.h"
#include "file-tree.h"
#include "proc-files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

char *sonde_machine_dup_binding(pid_t pid) {
  return sonde_proc_dup_status(pid, "Cpus_allowed_list");
}

static void add_number(GHashTable *facts, const char *key, gint64 value) {
  g_hash_table_insert(facts, g_strdup(key), g_strdup_printf("%" G_GINT64_FORMAT, value));
}

// The file server stamps a file with its own clock, which is thus a reference for all hosts.
static void add_clocks(GHashTable *facts, const char *folder) {
  gint64 before_ns = (gint64)sonde_clock_ns(CLOCK_REALTIME);
  add_number(facts, "epoch_ns", before_ns - (gint64)sonde_clock_ns(CLOCK_MONOTONIC));
  struct stat status;
  if (utimensat(AT_FDCWD, folder, NULL, 0) != 0 || stat(folder, &status) != 0)
    return;
  gint64 after_ns = (gint64)sonde_clock_ns(CLOCK_REALTIME);
  gint64 stamp_ns = (gint64)sonde_get_modified_ns(&status);
  enum { COARSEST_TICK_NS = 10000000 };
  gint64 resolution_ns = status.st_mtim.tv_nsec ? COARSEST_TICK_NS : 1000000000;
  add_number(facts, "skew_ns", stamp_ns - before_ns);
  add_number(facts, "skew_doubt_ns", after_ns - before_ns + resolution_ns);
}

// The rest of the environment may hold secrets.
static void add_settings(GHashTable *facts, char **environment) {
  static const char *const prefixes[] = {"OMP_",
                                         "GOMP_",
                                         "KMP_",
                                         "MKL_NUM_THREADS=",
                                         "OPENBLAS_NUM_THREADS=",
                                         "MALLOC_ARENA_",
                                         "BLIS_NUM_THREADS=",
                                         "GLIBC_TUNABLES=",
                                         "CUDA_VISIBLE_DEVICES="};
  for (char **entry = environment; entry && *entry; entry++)
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++) {
      const char *equals = strchr(*entry, '=');
      if (equals && g_str_has_prefix(*entry, prefixes[i]))
        g_hash_table_insert(facts, g_strdup_printf("setting.%.*s", (int)(equals - *entry), *entry),
                            g_strdup(equals + 1));
    }
}

void sonde_machine_add_facts(GHashTable *facts, const char *folder, char **environment) {
  struct utsname system = {0};
  uname(&system);
  char *processor = sonde_proc_dup_field("/proc/cpuinfo", "model name");
  g_hash_table_insert(facts, g_strdup("host"), g_strdup(g_get_host_name()));
  g_hash_table_insert(facts, g_strdup("kernel"), g_strdup(system.release));
  g_hash_table_insert(facts, g_strdup("processor"),
                      processor ? processor : g_strdup(system.machine));
  add_number(facts, "vector_bits", sonde_arch_measure_vectors());
  add_clocks(facts, folder);
  add_settings(facts, environment);
}
