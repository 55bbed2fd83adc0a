#include "access.h"

#include "installation.h"
#include "probe.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <sys/wait.h>

static char *dup_probed_obstacle(char *probe, char *module) {
  g_autofree char *word = NULL;
  g_autoptr(GError) error = NULL;
  int status;
  if (!g_spawn_sync(NULL, (char *[]){probe, module, NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                    NULL, &word, NULL, &status, &error))
    return g_strdup(error->message);
  switch (WIFEXITED(status) ? WEXITSTATUS(status) : -1) {
  case SONDE_GPU_USABLE:
    return NULL;
  case SONDE_GPU_NO_DRIVER:
    return g_strdup_printf(_("NVIDIA’s driver is not here (%s). Record on a node with a GPU"),
                           word);
  case SONDE_GPU_NO_DEVICE:
    return g_strdup_printf(
        _("CUDA finds none that it can use (%s). See “nvidia-smi” and CUDA_VISIBLE_DEVICES"), word);
  case SONDE_GPU_NO_CUPTI:
    return g_strdup_printf(
        _("CUPTI cannot be loaded (%s). Add the CUDA toolkit’s folder of it to LD_LIBRARY_PATH"),
        word);
  case SONDE_GPU_CUPTI_REFUSES:
    return g_strdup_printf(_("CUPTI does not start (%s). It needs a driver as new as its toolkit: "
                             "put the folder of an older toolkit’s CUPTI first in LD_LIBRARY_PATH"),
                           word);
  default:
    return g_strdup(_("NVIDIA’s driver crashes as it starts"));
  }
}

static char *dup_obstacle(void) {
  g_autofree char *probe = sonde_installation_dup_path(SONDE_PART_GPU_PROBE);
  g_autofree char *module = sonde_installation_dup_path(SONDE_PART_CUPTI);
  const char *other = g_getenv(SONDE_GPU_INJECTION_VARIABLE);
  if (!g_file_test(module, G_FILE_TEST_EXISTS))
    return g_strdup(_("this Sonde was built without CUPTI. Build it where the CUDA toolkit is "
                      "installed, with -Dcupti=enabled"));
  if (other && *other && !g_str_equal(other, module))
    return g_strdup_printf(_("CUDA takes one tool at a time, and %s names “%s”. Unset that"),
                           SONDE_GPU_INJECTION_VARIABLE, other);
  return dup_probed_obstacle(probe, module);
}

gboolean sonde_gpu_check(GError **error) {
  g_autofree char *obstacle = dup_obstacle();
  if (obstacle)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _("Cannot measure a GPU: %s"),
                obstacle);
  return !obstacle;
}
