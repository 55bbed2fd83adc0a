#include "injection.h"

#include "../gpu/access.h"
#include "file-error.h"
#include "installation.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <unistd.h>

const char *sonde_injection_describe_obstacle(SondeLoadability obstacle) {
  switch (obstacle) {
  case SONDE_UNLOADABLE_STATIC:
    return _(
        "it is linked statically, and either ended before Sonde found it, or an event or option "
        "needs Sonde’s library inside it");
  case SONDE_UNLOADABLE_PRIVILEGED:
    return _("it gains privileges, so the loader keeps Sonde’s library out. To measure it, record "
             "a plain copy");
  case SONDE_UNLOADABLE_FOREIGN:
    return _("it is built for another processor or C library than Sonde");
  case SONDE_UNLOADABLE_OLD_LIBC:
    return _("it runs on a C library that is too old for this Sonde’s library. Sonde’s portable "
             "archive works from glibc 2.28 on");
  case SONDE_UNLOADABLE_NO_CLOCK:
    return _("on this kernel, with tickless processors and without perf events, its signal would "
             "disturb system calls");
  case SONDE_UNLOADABLE_SPAWNED:
    return _("MPI_Comm_spawn has it started by the launcher, outside the recording");
  default:
    return _("it was started where Sonde’s library could not be read");
  }
}

// The loader splits its list at spaces and colons, and expands dollar signs.
static gboolean fits_preload_list(const char *path) {
  return !strpbrk(path, " :$");
}

// The link stays, as children of the program may outlive the recording.
static char *link_from_cache(const char *preload, GError **error) {
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, preload, -1);
  g_autofree char *folder = g_strdup_printf("%s/sonde/%.16s", g_get_user_cache_dir(), digest);
  g_autofree char *link = g_build_filename(folder, "libsonde-preload.so", NULL);
  errno = EINVAL;
  if (fits_preload_list(link) && g_mkdir_with_parents(folder, 0700) == 0 &&
      (symlink(preload, link) == 0 || errno == EEXIST))
    return g_steal_pointer(&link);
  sonde_set_file_error(error,
                       _("The loader takes no library from a path with a space, colon or dollar "
                         "sign, and the link “%s” is no way round: %s. Move Sonde"),
                       link);
  return NULL;
}

char *sonde_injection_find_preload(const SondeSettings *settings, char **loadable, GError **error) {
  g_autofree char *installed = sonde_installation_dup_path(
      SONDE_PART_PRELOAD + settings->counts_io + 2 * settings->counts_heap);
  char real[PATH_MAX];
  if (!realpath(installed, real) || access(real, R_OK) != 0) {
    sonde_set_file_error(error, _("Sonde’s installation is broken. Cannot read “%s”: %s"),
                         installed);
    return NULL;
  }
  *loadable = fits_preload_list(real) ? g_strdup(real) : link_from_cache(real, error);
  return *loadable ? g_strdup(real) : NULL;
}

GStrv sonde_injection_dup_environment(const char *loadable, const SondeSettings *settings) {
  g_autoptr(GString) hex = g_string_new(NULL);
  const guint8 *end = (const guint8 *)&settings->counters[settings->n_counters];
  for (const guint8 *byte = (const guint8 *)settings; byte < end; byte++)
    g_string_append_printf(hex, "%02x", *byte);
  g_autofree char *preloads = g_strjoin(":", loadable, g_getenv("LD_PRELOAD"), NULL);
  GStrv environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preloads, TRUE);
  if (settings->measures_gpu) {
    g_autofree char *module = sonde_installation_dup_path(SONDE_PART_CUPTI);
    environment = g_environ_setenv(environment, SONDE_GPU_INJECTION_VARIABLE, module, TRUE);
  }
  return g_environ_setenv(environment, SONDE_SETTINGS_VARIABLE, hex->str, TRUE);
}
