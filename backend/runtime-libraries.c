#include "runtime-libraries.h"

SondeRuntime sonde_find_runtime(const char *path) {
  static GRegex *pattern;
  // The groups are in the order of SondeRuntime.
  if (g_once_init_enter(&pattern))
    g_once_init_leave(
        &pattern,
        g_regex_new(
            "(?:^|/)(?:"
            "(lib(?:mpi(?:ch\\w*|cxx|fort|_\\w+)?|open-(?:pal|rte)|pmix|mca_\\w+)[.-]|mca_)|"
            "(lib(?:gomp|omp|iomp5|nvomp|xlsmp)[.-])|"
            "(lib(?:cuda|cudart|cupti|sonde-cupti)[.-])"
            ")[^/]*$",
            G_REGEX_RAW, 0, NULL));
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(pattern, path, 0, &match) ? g_match_info_get_match_count(match) - 1
                                                 : SONDE_RUNTIME_NONE;
}

gboolean sonde_is_cuda_function(const char *name) {
  name += strspn(name, "_");
  name += g_str_has_prefix(name, "libcudart_static_") ? strlen("lib") : 0;
  return g_str_has_prefix(name, "cudart") ||
         (g_str_has_prefix(name, "cuda") && g_ascii_isupper(name[4]) && !strchr(name, '('));
}
