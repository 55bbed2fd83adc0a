#include "runtime-libraries.h"

SondeRuntime sonde_find_runtime(const char *path) {
  static GRegex *pattern;
  if (g_once_init_enter(&pattern))
    g_once_init_leave(
        &pattern,
        g_regex_new(
            "(?:^|/"
            ")(?:(lib(?:mpi(?:ch\\w*|cxx|fort|_\\w+)?|open-(?:pal|rte)|pmix|mca_\\w+)[.-]|mca_)|"
            "lib(?:gomp|omp|iomp5|nvomp|xlsmp)[.-])[^/]*$",
            G_REGEX_RAW, 0, NULL));
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(pattern, path, 0, &match))
    return SONDE_RUNTIME_NONE;
  return g_match_info_get_match_count(match) > 1 ? SONDE_RUNTIME_MPI : SONDE_RUNTIME_OPENMP;
}
